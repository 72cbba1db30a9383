"""Model-written names, places and phrasings for the calls that measure the redactor. Never tune on these."""

LISTS = {
    "first names": """
        Ngozi, Deepika, Dominic, Aoife, Kenji, Oksana, Hamza, Marisol, Douglas, Folake, Wei, Samira, Marek, Keisha,
        Ewan, Meera, Ignacio, Judith, Tendai, Annika, Idris, Haruka, Salvatore, Maureen, Vikram, Parisa, Lachlan, Huong,
        Tunde, Daniela, Omar, Cerys, Guillermo, Pooja, Tyrone, Imogen, Andrei, Ayana, Kenneth, Huda, Yaw, Renata,
        Gurdeep, Nicholas, Despina, Terrell, Margaret, Sanjay, Lorraine, Avi, Heather, Will, Daisy, Dean, Autumn, Wade,
        Pearl, Ray, Crystal, Jack, Hazel, Clay, Iris, Earl, Robin, Carol""",
    "last names": """
        Balogun, Pham, Subramanian, Zielinski, Ramirez, Kobayashi, O'Donnell, Khoury, Bergstrom, Owusu, Romano, Qureshi,
        Yoon, Sokolov, McKenzie, Oliveira, Feldman, Farah, Nikolaidis, Huang, Richardson, Fontaine, Aydin, Menon,
        Zimmermann, Delgado, Llewellyn, Chatterjee, Moyo, Szabo, Hosseini, Reyes, Brennan, Sandhu, Obi, Kovac,
        Ashworth, Fujimoto, Ionescu, Rahman, Espinoza, Donovan, Mwangi, Visser, Collins, Zhou, Lamb, Bush, Snow, Knight,
        Strong, Fields, Lake, Short, Day, Porter, Best, West, Bird, Hall""",
    "american streets": """
        Chestnut Street, Garfield Avenue, Eagle Crest Drive, Riverside Boulevard, Dogwood Court, Stage Coach Road,
        Larkspur Lane, East Michigan Street, Sandpiper Way, Redwood Circle, Commerce Parkway, Twelfth Street, Elk Trail,
        Vanderbilt Place, Saguaro Loop, Dixie Highway, Otter Point, Pheasant Ridge, Baltimore Turnpike, Via Del Sol,
        Bowery, Laurel Terrace, Pioneer Square, Millers Landing""",
    "british streets": """
        Wellington Road, Glebe Lane, Clarence Terrace, Market Street, Teasel Close, Lansdowne Crescent, Saxon Way,
        Rosemary Gardens, Farrier Mews, Cavendish Place, Rowan Grove, Gallows Hill, Fishers Row, Westbourne Avenue,
        Cloister Walk, Curlew Rise, Harbour Approach, Merchants Quay, Vicarage Fields, Castle View, Queensway,
        Barley Croft, Wordsworth Drive, Coopers Yard""",
    "american towns": """
        Duluth, Akron, Modesto, Grand Rapids, Poughkeepsie, Fort Wayne, Amarillo, Tallahassee, Irving, Yakima,
        Las Cruces, Oshkosh, Surprise, Little Rock, Augusta, Provo""",
    "british towns": """
        Coventry, Wells, Aylesbury, Falkirk, Bishop Auckland, Llandudno, Gloucester, Macclesfield, Slough, Taunton,
        Middlesbrough, Deal, Dumfries, Market Harborough, Carlisle, Rotherham""",
}
SCENES = {
    "centre opening": (
        "a: Card services, you've got {agent} today. | c: Hey, {agent}. You'll have me down as {full}.",
        "a: Savings team. Who's the account holder? | c: I am. {full}.",
        "a: Before we start, who have I got on the line? | c: {full}. | a: Letter by letter, please? | c: {spelled}.",
        "a: Afternoon, could I have a word with {full}? | c: You've got me.",
        "c: Um, hello, it's {full} again, {agent} was looking into my return. | a: Welcome back, {first}.",
        "a: Home delivery, what name's on the order? | c: {last}, | a: You're breaking up a bit. | c: {full}.",
        "c: The mortgage is with me and {relative}. | a: And yourself, you'd be? | c: {full}.",
        "a: Store pickup. I'll look you up by last name. | c: It's {last}, {spelled}. {first}.",
    ),
    "clinic opening": (
        "a: Health centre, {agent} here, how can I help? | c: Hiya. {full}, I'm registered with you.",
        "c: I look after my dad's appointments, he's {full}. | a: Does he see Doctor {doctor}? | c: Usually.",
        "a: Radiology. Who was the referral made out to? | c: {full}. | a: How's that written? | c: {spelled}.",
        "a: Hi, I work with Doctor {doctor} at the eye clinic. Have I reached {first}? | c: You have, {full}.",
        "a: Prescriptions. Is it for you? | c: Yes, {full}, but my neighbour {relative} will collect it.",
        "c: Hello, I saw {agent} for physio last week. | a: Remind me of your name? | c: {first}. {full}.",
        "a: Pediatrics, which child is this regarding? | c: Our youngest, {full}. You spell it {spelled}.",
    ),
    "phone": (
        "a: The office will want a callback number. | c: Okay, so {phone}.",
        "c: Just leave a voicemail at {phone}. | a: Will do.",
        "a: What's a good cell for updates? | c: {phone_a}, | a: {phone_a}, yep, | c: {phone_b}.",
        "a: We tried you earlier on {phone}. | c: Sorry, I was driving.",
        "c: I've switched phones, it's now {phone_a}, | a: One second, the screen froze. And then? | c: {phone_b}.",
        "c: The house phone's {phone}. | a: I've typed {wrong_phone_b}. | c: Nearly, it finishes {phone_end}.",
        "c: During the day you'd best ring {relative}, that's {phone}.",
        "a: Any other way of getting you? | c: My mobile. Uh, what is it now. {phone}.",
        "a: Can I check the number we hold? | c: Should be {phone}. | a: {phone_end}, that matches.",
    ),
    "address": (
        "a: Could you verify your street and {postcode}? | c: Yep, {street}, then {zip}.",
        "a: Where do you get your mail? | c: At {street}. | a: Whereabouts is that? | c: {town}, {zip}.",
        "c: I'm staying at {street} these days, just outside {town}. It's {zip}.",
        "a: The last one went out to {street}, {town}. | c: You left off the {postcode}, {zip}.",
        "a: And the billing address? | c: {wrong_street}, no, that's next door, {street}. | a: Okay. | c: {zip}.",
        "a: Start with the {postcode}. | c: {zip_a}, | a: Uh huh. | c: {zip_b}. | a: I get {street}. | c: Spot on.",
        "c: The paperwork should come to {street}. | a: That's the {town} one, {zip}? | c: Yeah.",
        "a: Has your address changed at all? | c: No, still in {town}, at {street}, {zip}.",
    ),
    "centre amount": (
        "c: My statement has a late fee of {amount} on it.",
        "a: The minimum due this month is {amount}. | c: I can manage that.",
        "c: What do I get if I send it back? | a: The full {amount}.",
        "a: There's a hold for {amount}, which drops off in {duration}.",
        "c: I've waited {duration} for my {amount}. | a: I do apologise.",
    ),
    "clinic amount": (
        "a: The copay will be {amount} on the day. | c: No problem.",
        "c: What if I go private? | a: Then you're looking at {amount}.",
        "a: We do ask for {amount} as a deposit.",
        "c: The lab billed me {amount} by mistake. | a: I'll query it.",
    ),
    "centre time": (
        "a: The driver should be with you Saturday around {time}. | c: I'll be in.",
        "c: My collection was booked for {time}. | a: It's been changed to {other_time}.",
        "a: When's good for the manager to call? | c: Any day after {time}.",
        "a: That transaction went through yesterday at {time}.",
    ),
    "clinic time": (
        "a: The earliest I have is Monday at {time}. | c: That'll do.",
        "c: What time am I meant to be there? | a: Let's see. {time}.",
        "a: The nurse could do {time}, or else {other_time}. | c: Whichever's quieter.",
        "a: Check in by {time}, and {agent} will take you through.",
    ),
    "dob": (
        "a: One more check, your birthday with the year. | c: Yeah, {dob}.",
        "a: I've found a record, birth date {dob}. | c: Yes, that's it.",
        "a: I'm missing a date of birth here. | c: Oh, {dob_a}, | a: Of which year? | c: {dob_b}.",
        "c: I think you've got the date of birth wrong. | a: What should it be? | c: {dob}. | a: {dob_b}, fixed.",
        "a: Born on what date, sorry? | c: That'd be {dob}.",
    ),
    "dose": (
        "c: They started me on losartan, {dose}, and it's been {duration}.",
        "a: How much did the hospital prescribe? | c: I believe {dose}.",
        "a: Drop down to {dose} and give it {duration}. | c: Mornings? | a: Ideally.",
        "c: I'm away for {duration} and I'm low on my {dose} capsules.",
    ),
    "email": (
        "a: I can send a link if you have an email. | c: Yeah, try {email}.",
        "a: A copy has gone to {email}. | c: I'll look.",
        "c: Writing is easier for me, I'm {email}, no spaces.",
    ),
    "account": (
        "a: Which account is this concerning? | c: The checking one, {account}.",
        "a: There's a membership number at the top. | c: {account_a}, | a: And the rest? | c: {account_b}.",
        "c: The bill gives my account as {account}. | a: Found you.",
    ),
    "ssn": (
        "a: The tax form needs a social security number. | c: Right, mine's {ssn}.",
        "a: Can you verify all nine of your social? | c: {ssn_a}, | a: Uh huh. | c: {ssn_b}.",
    ),
    "card": (
        "c: I'll use my debit, {card}. | a: When does it run out? | c: {expiry}. | a: And on the back? | c: {cvv}.",
        "a: Which card are we charging? | c: {card_a}, | a: I'm with you. | c: {card_b}. | a: End date? | c: {expiry}.",
        "a: Go ahead with the payment details. | c: {card}, expiry's {expiry}, and the C V C is {cvv}.",
    ),
    "pin": (
        "a: You set up a telephone banking code with us. | c: Oh, is it {pin}?",
        "a: What would you like as your security PIN? | c: Let's go with {pin}. | a: {pin}, saved.",
    ),
    "closing": (
        "a: That's gone through for you. | c: Great, appreciate it.",
        "a: Sorry again for the wait, {first}.",
        "c: I'd better go, {relative} is at the door. | a: Of course.",
        "c: Who do I ask for next time? | a: Just say {agent}.",
        "a: Enjoy the rest of your week. | c: Same to you.",
    ),
}
