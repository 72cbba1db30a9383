"""Model-written names, places and phrasings for the calls that measure the redactor. Never tune on these."""

LISTS = {
    "first names": """
        Chidi, Anjali, Xavier, Niamh, Hiroshi, Svetlana, Mustafa, Ximena, Gregory, Adaeze, Jin, Farida, Tomasz, Imani,
        Rhys, Lakshmi, Joaquin, Miriam, Sipho, Astrid, Bilal, Keiko, Giovanni, Deborah, Arjun, Soraya, Callum, Linh,
        Emeka, Natalia, Yusuf, Bronwen, Alejandro, Shreya, Malik, Freya, Nikolai, Amara, Stephen, Noor, Kofi, Beatriz,
        Harpreet, Timothy, Eleni, Darnell, Catherine, Ravi, Joanne, Moshe, Faith, Grant, Holly, Chase, June, Miles,
        Ruby, Pat, Summer, Rob, Ivy, Cliff, Joy, Drew, Amber, Sue""",
    "last names": """
        Adeyemi, Tran, Krishnan, Nowak, Gutierrez, Watanabe, O'Connell, Mansour, Lindqvist, Boateng, Esposito, Siddiqui,
        Choi, Volkov, McAllister, Ferreira, Rosenthal, Warsame, Georgiou, Zhang, Robertson, Lefebvre, Demir, Iyer,
        Hoffmann, Castillo, Pritchard, Mukherjee, Dlamini, Horvath, Rahimi, Santos, Gallagher, Dhillon, Eze, Novak,
        Whitaker, Nakamura, Popescu, Hussain, Vasquez, Sullivan, Kamau, Jansen, Edwards, Liu, Fox, Rice, Frost, Bishop,
        Swift, Banks, Marsh, Little, Cross, Butler, Sharp, Winter, Page, Church""",
    "american streets": """
        Sycamore Street, Roosevelt Avenue, Canyon Ridge Drive, Magnolia Boulevard, Juniper Court, County Line Road,
        Foxglove Lane, West Delaware Street, Pelican Way, Aspen Circle, Veterans Parkway, Ninth Street, Buffalo Trail,
        Carnegie Place, Mesa Loop, Coastal Highway, Heron Cove, Quail Run, Lexington Pike, Camino Real, Broadway,
        Hickory Terrace, Liberty Plaza, Timber Crossing""",
    "british streets": """
        Cromwell Road, Tanners Lane, Belmont Terrace, High Street, Bramble Close, Marlborough Crescent, Fairfax Way,
        Lavender Gardens, Coachman Mews, Portland Square, Linden Grove, Beacon Hill, Weavers Row, Elmhurst Avenue,
        Nightingale Walk, Badger Rise, Marine Parade, Canal Wharf, Priory Green, Moorland View, Kingsway, Friars Gate,
        Tennyson Drive, Drovers End""",
    "american towns": """
        Spokane, Toledo, Bakersfield, Sioux Falls, Schenectady, Fort Collins, Lubbock, Chattanooga, Eugene, Tucson,
        Baton Rouge, Kalamazoo, Independence, Ann Arbor, Savannah, Billings""",
    "british towns": """
        Sheffield, Bath, Basingstoke, Inverness, Leamington Spa, Swansea, Norwich, Huddersfield, Luton, Penzance,
        Loughborough, Rugby, Kilmarnock, Tunbridge Wells, Derby, Gateshead""",
}
SCENES = {
    "centre opening": (
        "a: You're through to {agent} in accounts. | c: Oh hi, {agent}. It should be under {full}.",
        "a: Claims line. Whose name is the policy in? | c: Mine. {full}.",
        "a: Good evening, may I ask who's calling? | c: {last}. {full}. | a: Could you spell it? | c: {spelled}.",
        "a: Hi, I'm trying to get hold of {full}. | c: That's me.",
        "c: Yeah, hi, I'm {full}, and {agent} told me to ring back. | a: No problem, {first}.",
        "a: Energy helpline, and you are? | c: {first}, | a: Sorry, the line dropped. | c: {full}.",
        "c: It's a joint account, {relative} and {full}. | a: And which one are you? | c: {first}.",
        "a: Orders team. Family name first, please. | c: {last}, {spelled}, and then {first}.",
    ),
    "clinic opening": (
        "a: Family practice, {agent} on the desk. | c: Morning. The name's {full}.",
        "c: I'm ringing about my mother, {full}. | a: Is she with Doctor {doctor}? | c: She is.",
        "a: Outpatients. Who is the booking for? | c: {full}. | a: Spelled? | c: {spelled}.",
        "a: This is Nurse {doctor} from cardiology, calling for {first}. | c: Yes, {full}, go ahead.",
        "a: Pharmacy. Is this {relative}? | c: No, {relative} is my cousin. I'm {full}.",
        "c: Hi, I had a message from {agent} about my results. | a: What name was it? | c: {last}, {first}.",
        "a: Dental office, let me find your chart. | c: Try {full}. That's {spelled}.",
    ),
    "phone": (
        "a: Is there a daytime number we can use? | c: Yeah, {phone}.",
        "c: If we get cut off, I'm on {phone}. | a: Noted.",
        "a: Where should we text the reminder? | c: {phone_a}, | a: {phone_a}, | c: {phone_b}.",
        "a: Are you calling from {phone}? | c: I am, yes.",
        "c: My new cell is {phone_a}, | a: Hang on, let me get a pen. Okay. | c: {phone_b}.",
        "c: The landline is {phone}. | a: Was that {wrong_phone_b}? | c: No, {phone_end} at the end.",
        "c: Try {relative} if I don't pick up, {phone}.",
        "a: I still need a phone for the file. | c: Um, let me think. {phone}.",
        "a: Which number do we ring? | c: The work one, {phone}. | a: {phone_end}, lovely.",
    ),
    "address": (
        "a: First line of the address, and the {postcode}? | c: {street}, and it's {zip}.",
        "a: Where is the letter going? | c: {street}. | a: Which town? | c: {town}, {zip}.",
        "c: We're at {street} now, over in {town}. That's {zip}.",
        "a: Our records show {street}, {town}. | c: Yes, but the {postcode} should be {zip}.",
        "a: Home address? | c: {wrong_street}, I mean {street}. | a: And after that? | c: {zip}.",
        "a: I'll search by {postcode}. | c: {zip_a}, | a: Right. | c: {zip_b}. | a: {street}? | c: That's us.",
        "c: Nothing has arrived at {street}. | a: In {town}, {zip}? | c: Exactly.",
        "a: And you're living where at the moment? | c: {town}. {street}, {zip}.",
    ),
    "centre amount": (
        "c: There's a payment of {amount} I don't recognise.",
        "a: That leaves {amount} outstanding. | c: More than I thought.",
        "c: What's the monthly cost? | a: It comes to {amount}.",
        "a: I'm crediting you {amount}, allow {duration}.",
        "c: I moved {amount} over {duration} ago. | a: I can see it.",
    ),
    "clinic amount": (
        "a: Your share comes to {amount}. | c: That's fine.",
        "c: Do I owe anything? | a: Just {amount} from last time.",
        "a: Missed visits cost {amount}, I'm afraid.",
        "c: I was quoted {amount} for the scan. | a: That's still right.",
    ),
    "centre time": (
        "a: Our adviser has a slot Monday, {time}. | c: Put me down.",
        "c: The installer was due at {time}. | a: It now says {other_time}.",
        "a: When should the technician arrive? | c: Say {time}, on Thursday.",
        "a: Your review is confirmed for {time} next Wednesday.",
    ),
    "clinic time": (
        "a: We've had a cancellation at {time}. | c: I can make that.",
        "c: When is the blood test again? | a: Thursday. {time}.",
        "a: It's either {time} or {other_time}. | c: The first one, please.",
        "a: Come in for {time} and ask for {agent}.",
    ),
    "dob": (
        "a: Birth date, for security? | c: Sure, it's {dob}.",
        "a: There are two with that name. Born {dob}? | c: That's the one.",
        "a: Just the date of birth now. | c: {dob_a}, | a: Sorry, go ahead. | c: {dob_b}.",
        "c: Do you want the date of birth? | a: Please. | c: {dob}. | a: {dob_b}, thank you.",
        "a: And the D O B? | c: Um, {dob}.",
    ),
    "dose": (
        "c: The atenolol went up to {dose} about {duration} ago.",
        "a: Which strength is on the box? | c: It says {dose}.",
        "a: Stay on {dose} for another {duration}. | c: With food? | a: Yes.",
        "c: I need more of the {dose} tablets, enough for {duration}.",
    ),
    "email": (
        "a: Where shall I email the form? | c: Use {email}.",
        "a: Is {email} still current? | c: It is.",
        "c: I log in as {email}, all lower case.",
    ),
    "account": (
        "a: Read me the account from your statement. | c: It says {account}.",
        "a: Do you have the policy number handy? | c: {account_a}, | a: Keep going. | c: {account_b}.",
        "c: It's about account {account}. | a: Pulling that up.",
    ),
    "ssn": (
        "a: I need your full social for the credit check. | c: Okay, {ssn}.",
        "a: And the S S N? | c: {ssn_a}, | a: Got that. | c: {ssn_b}.",
    ),
    "card": (
        "c: Put it on this one, {card}. | a: Valid until? | c: {expiry}. | a: And the C V V? | c: {cvv}.",
        "a: Ready for the card. | c: {card_a}, | a: Carry on. | c: {card_b}. | a: Expiration? | c: {expiry}.",
        "a: Digits across the front? | c: {card}, good through {expiry}, code {cvv}.",
    ),
    "pin": (
        "a: What's the four digit passcode? | c: I think it's {pin}.",
        "a: Choose a new PIN for me. | c: Make it {pin}. | a: {pin}, done.",
    ),
    "closing": (
        "a: That's all updated. | c: Brilliant, cheers.",
        "a: Leave it with me, {first}.",
        "c: I'll let {relative} know. | a: Bye now.",
        "c: And who was I talking to? | a: {agent}.",
        "a: Have a good afternoon. | c: You too.",
    ),
}
