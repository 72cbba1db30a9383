"""Model-written names, places and phrasings for the calls that measure the redactor. Never tune on these."""

LISTS = {
    "first names": """
        Chidi, Lakshmi, Gregory, Niamh, Takeshi, Svetlana, Bilal, Ximena, Howard, Yetunde, Jun, Nadia, Tomasz, Latoya,
        Alasdair, Kavita, Joaquin, Pauline, Farai, Astrid, Yusuf, Emiko, Giovanni, Bernadette, Arjun, Shirin, Fergus,
        Linh, Emeka, Gabriela, Khalid, Rhian, Esteban, Anjali, Darnell, Phoebe, Bogdan, Imani, Russell, Maryam, Kofi,
        Beatriz, Manpreet, Timothy, Eleni, Malik, Catherine, Nikhil, Denise, Eitan, Holly, Rob, Ivy, Grant, Summer,
        Chase, Ruby, Miles, Amber, Pat, Violet, Cliff, Joy, Drew, Faith, Sue""",
    "last names": """
        Adeyemi, Tran, Krishnan, Wojcik, Gutierrez, Nakamura, O'Sullivan, Mansour, Lindqvist, Boateng, Esposito,
        Siddiqui, Choi, Volkov, McAllister, Ferreira, Rosenthal, Warsame, Georgiou, Liang, Henderson, Beaumont, Demir,
        Pillai, Hoffmann, Vargas, Pritchard, Mukherjee, Ndlovu, Horvath, Tehrani, Castillo, Gallagher, Dhillon, Eze,
        Novak, Whitaker, Matsuda, Popescu, Hossain, Villanueva, Sinclair, Kamau, Dekker, Edwards, Xu, Fox, Rice, Frost,
        Bishop, Swift, Banks, Marsh, Little, May, Carpenter, Love, North, Drake, Page""",
    "american streets": """
        Sycamore Street, Coolidge Avenue, Falcon Ridge Drive, Bayshore Boulevard, Magnolia Court, Ferry Landing Road,
        Bluebonnet Lane, West Delaware Street, Heron Way, Juniper Circle, Enterprise Parkway, Ninth Street, Bison Trail,
        Stuyvesant Place, Mesquite Loop, Lincoln Highway, Cypress Point, Quail Run, Lancaster Pike, Camino Real,
        Broadway, Alder Terrace, Courthouse Square, Tanners Crossing""",
    "british streets": """
        Marlborough Road, Pound Lane, Alma Terrace, Bridge Street, Foxglove Close, Belgrave Crescent, Roman Way,
        Lavender Gardens, Saddlers Mews, Grosvenor Place, Sorrel Grove, Beacon Hill, Weavers Row, Eastleigh Avenue,
        Priory Walk, Lapwing Rise, Marine Parade, Baltic Wharf, Rectory Meadow, Moor View, Kingsway, Cherry Garth,
        Tennyson Drive, Maltings Court""",
    "american towns": """
        Peoria, Toledo, Bakersfield, Sioux Falls, Schenectady, Fort Collins, Lubbock, Chattanooga, Eugene, Spokane,
        Santa Rosa, Kenosha, Independence, Bowling Green, Savannah, Ogden""",
    "british towns": """
        Leicester, Bath, Banbury, Kirkcaldy, Newton Abbot, Pontypridd, Worcester, Huddersfield, Luton, Yeovil,
        Hartlepool, Sale, Inverness, Leighton Buzzard, Kendal, Doncaster""",
}
SCENES = {
    "centre opening": (
        "a: Fraud team, you're through to {agent}. | c: Morning, {agent}. The account's under {full}.",
        "a: Personal loans. Who made the application? | c: That was me, {full}.",
        "a: Happy to help, and who's calling today? | c: {full}. | a: Would you spell the last part? | c: {spelled}.",
        "a: Good evening, I'm trying to get hold of {full}. | c: Yep, that's me.",
        "c: Oh, hi, I'm {full}, I got cut off talking to {agent}. | a: Sorry about that, {first}.",
        "a: Warranty line, whose name is on the receipt? | c: {last}, | a: And the whole thing? | c: {full}.",
        "c: It's a joint account, I share it with {relative}. | a: So I'm talking to? | c: {full}.",
        "a: Online orders. I can search by family name. | c: Try {last}, {spelled}. {first}.",
    ),
    "clinic opening": (
        "a: Dental surgery, {agent} on the desk. | c: Hello there. {full}, I'm due a check up.",
        "c: I'm ringing on behalf of my mum, {full}. | a: Is she under Doctor {doctor}? | c: I think so.",
        "a: Blood tests. Whose results are you after? | c: {full}. | a: Spelled how, sorry? | c: {spelled}.",
        "a: Hello, Doctor {doctor} asked me to follow up. Would this be {first}? | c: It would, {full}.",
        "a: Pharmacy. Who's the refill for? | c: Me, {full}, though my sister {relative} is picking it up.",
        "c: Hi, {agent} left me a message about a scan. | a: Okay, and you are? | c: {first}. Sorry, {full}.",
        "a: Outpatients, who are we booking in? | c: My grandson, {full}. That goes {spelled}.",
    ),
    "phone": (
        "a: In case we get disconnected, what number are you on? | c: Um, {phone}.",
        "c: Text me when it's ready, {phone}. | a: Sure thing.",
        "a: Where should the reminders go? | c: My cell, {phone_a}, | a: {phone_a}, okay, | c: {phone_b}.",
        "a: It's showing that you're calling from {phone}. | c: Yes, use that one.",
        "c: Take down my work line, {phone_a}, | a: Hang on, let me get a pen. Carry on. | c: {phone_b}.",
        "c: Our landline is {phone}. | a: Was that {wrong_phone_b}? | c: Not quite, the last bit's {phone_end}.",
        "c: If I don't pick up, try {relative} on {phone}.",
        "a: Is there a daytime contact? | c: There is. Hold on, I never remember it. {phone}.",
        "a: I don't seem to have a phone listed. | c: Put {phone}. | a: {phone_end}, lovely.",
    ),
    "address": (
        "a: For security, the first line and {postcode}? | c: Sure, {street}, and {zip}.",
        "a: Where's this being sent? | c: To {street}. | a: In which city? | c: {town}, {zip}.",
        "c: We bought a place in {town} last month, {street}. That's {zip}.",
        "a: Our records say {street}, {town}. | c: Right, and the {postcode} ought to be {zip}.",
        "a: And your home address? | c: {wrong_street}, sorry, I mean {street}. | a: No worries. | c: {zip}.",
        "a: I'll search on {postcode}. | c: {zip_a}, | a: Right. | c: {zip_b}. | a: Would it be {street}? | c: It is.",
        "c: Nothing's turned up here at {street}. | a: In {town}, {zip}? | c: Exactly.",
        "a: And where are you living at the moment? | c: Over in {town}, it's {street}, {zip}.",
    ),
    "centre amount": (
        "c: There's a payment of {amount} that I don't recognise.",
        "a: With shipping, that comes to {amount}. | c: Go on, then.",
        "c: How far overdrawn am I? | a: Only by {amount}.",
        "a: I've credited {amount}, so allow {duration} for it to show.",
        "c: I paid {amount} and it broke within {duration}. | a: That's not good.",
    ),
    "clinic amount": (
        "a: You've still got {amount} owing from last time. | c: Oh, have I?",
        "c: Is the vaccine free? | a: I'm afraid it costs {amount}.",
        "a: Missed appointments are charged at {amount}.",
        "c: My insurance only paid {amount} of it. | a: We can resubmit.",
    ),
    "centre time": (
        "a: The fitters are due on Thursday from {time}. | c: I'll stay home.",
        "c: I was told it would arrive by {time}. | a: Tracking now says {other_time}.",
        "a: When could you pop into the branch? | c: Probably about {time}.",
        "a: The card was frozen on Sunday at {time}.",
    ),
    "clinic time": (
        "a: We've had a cancellation for Wednesday, {time}. | c: Yes, please.",
        "c: When does the walk in clinic start? | a: Today, it's {time}.",
        "a: It's a choice of {time} or {other_time}. | c: The first, I think.",
        "a: Keep your phone nearby, {agent} will ring around {time}.",
    ),
    "dob": (
        "a: Just so I open the right file, date of birth? | c: Sure, {dob}.",
        "a: There are two with that name. Is it the one born {dob}? | c: That's the one.",
        "a: Could you give me the birth date too? | c: Yes, {dob_a}, | a: And the year was? | c: {dob_b}.",
        "c: The website won't accept the date of birth. | a: What did you enter? | c: {dob}. | a: {dob_b}, I see.",
        "a: Last question, the day, month and year of birth. | c: So it's {dob}.",
    ),
    "dose": (
        "c: I've felt dizzy for {duration}, ever since going up to {dose}.",
        "a: What strength does it say on the box? | c: Looks like {dose}.",
        "a: Stay on {dose} for another {duration}. | c: With food? | a: If you can.",
        "c: Could I get {duration} more of the gabapentin, the {dose} ones?",
    ),
    "email": (
        "a: Where shall I email the form? | c: Best use {email}.",
        "a: Do you still check {email}? | c: Most days.",
        "c: I normally log in with {email}, all lower case.",
    ),
    "account": (
        "a: Have you got the account details handy? | c: Yes, the savings is {account}.",
        "a: Could you read me your policy number? | c: {account_a}, | a: Keep going. | c: {account_b}.",
        "c: On this letter it says account {account}. | a: There you are.",
    ),
    "ssn": (
        "a: To run the credit check I'll need your social. | c: Okay, it's {ssn}.",
        "a: And the full social security, when you're ready. | c: {ssn_a}, | a: Got that. | c: {ssn_b}.",
    ),
    "card": (
        "c: Put it on my credit card, {card}. | a: Valid until? | c: {expiry}. | a: And the little code? | c: {cvv}.",
        "a: Read me the front of the card. | c: {card_a}, | a: Right. | c: {card_b}. | a: Expiration? | c: {expiry}.",
        "a: How are you paying today? | c: By card, {card}, good through {expiry}, C V V {cvv}.",
    ),
    "pin": (
        "a: There's a four digit passcode on the account. | c: Um, I think it's {pin}.",
        "a: Now choose a new PIN for phone access. | c: Make it {pin}. | a: {pin}, all done.",
    ),
    "closing": (
        "a: I've put a note on the system. | c: Brilliant, cheers.",
        "a: Thanks for bearing with me, {first}.",
        "c: I'll let {relative} know it's sorted. | a: Please do.",
        "c: Sorry, what was your name again? | a: It's {agent}.",
        "a: Call us back if anything changes. | c: I will, bye now.",
    ),
}
