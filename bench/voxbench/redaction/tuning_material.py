"""Model-written names, places and phrasings for the calls that the redactor may be tuned on."""

LISTS = {
    "first names": """
        Aisha, Marcus, Priya, Oluwaseun, Mei, Dmitri, Siobhan, Carlos, Hannah, Tariq, Yuki, Ingrid, Kwame, Fatima,
        Lorenzo, Agnieszka, Rahul, Naomi, Declan, Thanh, Esther, Mateo, Zainab, Gareth, Leila, Connor, Sunita, Bjorn,
        Rebecca, Jamal, Grace, Bill, Rose, Mark, Hope, April, Frank, Dawn, Hunter, Penny""",
    "last names": """
        Okafor, Nguyen, Patel, Kowalski, Hernandez, Tanaka, O'Brien, Haddad, Johansson, Mensah, Rossi, Chaudhry, Kim,
        Petrov, MacLeod, Silva, Goldberg, Abdi, Papadakis, Wong, Thompson, Dubois, Yilmaz, Reddy, Schneider, Morales,
        Jenkins, Banerjee, Baker, Price, Young, Stone, Brown, Bell, Cook, Long, Wood, King""",
    "american streets": """
        Maple Avenue, Jefferson Street, Lakeview Drive, Sunset Boulevard, Cedar Court, Old Mill Road, Pinecrest Lane,
        North Franklin Street, Harbor Way, Willow Circle, Prairie Parkway, Fifth Avenue, Deer Trail, Monroe Place""",
    "british streets": """
        Station Road, Church Lane, Victoria Terrace, Albion Street, Hawthorn Close, Queens Crescent, Kestrel Way,
        Primrose Gardens, Abbey Mews, Granville Square, Orchard Grove, Windmill Hill, Chapel Row, Beech Avenue""",
    "american towns": "Springfield, Tacoma, Dayton, Fresno, Cedar Rapids, Albany, Boulder, El Paso, Mobile, Naperville",
    "british towns": "Leeds, Reading, Swindon, Dundee, Milton Keynes, Wrexham, Ipswich, Stockport, Croydon, Truro",
}
SCENES = {
    "centre opening": (
        "a: Customer services, this is {agent}. Can I take your name? | c: It's {full}.",
        "a: Thanks for calling, {agent} speaking. | c: Hi, my name is {full}.",
        "a: Billing. Who am I speaking with? | c: {full}. | a: How do you spell that? | c: {spelled}.",
        "a: Hello, is that {full}? | c: Yes, speaking. | a: It's {agent} from the bank.",
        "a: Support desk. First name, please? | c: {first}. | a: And last name? | c: {last}.",
        "c: Hello, {full} here. My partner {relative} called yesterday. | a: Hello, {first}.",
    ),
    "clinic opening": (
        "a: Good morning, medical centre. | c: Hi, this is {full}, I'm a patient of Doctor {doctor}.",
        "a: Reception, {agent} speaking. What's the patient's name? | c: {full}.",
        "a: Clinic, can I have your surname? | c: {last}, that's {spelled}. | a: First name? | c: {first}.",
        "c: Hello, I'm calling for my child, {full}. | a: Yes, I have {first} here.",
        "a: Hello, it's Doctor {doctor}. Please confirm your full name. | c: Sure, {full}.",
    ),
    "phone": (
        "a: What's your phone number? | c: It's {phone}.",
        "c: You can call me back on {phone}. | a: Got it.",
        "a: And the best number for you? | c: {phone_a}, | a: Yes. | c: {phone_b}.",
        "a: I have your mobile as {phone}. | c: That's right.",
        "a: Contact number? | c: {phone}. | a: Ending {phone_end}, thanks.",
        "a: Your telephone number? | c: {phone_a}, {wrong_phone_b}. Sorry, no, {phone_b}.",
        "a: How can we reach you? | c: {phone}.",
    ),
    "address": (
        "a: What's your address? | c: {street}, {town}, {zip}.",
        "c: I've moved to {street} in {town}. | a: And the {postcode}? | c: {zip}.",
        "a: Your {postcode}, please? | c: {zip}. | a: Is that {street}? | c: Yes.",
        "a: Are you still at {wrong_street}? | c: No, it's {street}, {zip}.",
        "a: Where do you live? | c: {street}. | a: Okay. | c: {town}, {zip_a}, | a: Go on. | c: {zip_b}.",
        "c: Please send it to {street}, {postcode} {zip}. | a: {zip}, okay.",
    ),
    "centre amount": (
        "a: Your balance is {amount}. | c: Okay.",
        "c: I was charged {amount} twice. | a: I'll refund that.",
        "a: How much would you like to pay? | c: {amount}.",
        "a: The refund of {amount} takes {duration}.",
    ),
    "clinic amount": (
        "c: How much is the visit? | a: It's {amount}.",
        "a: There's a fee of {amount} for the test.",
        "c: I got an invoice for {amount}. | a: Your insurer covers that.",
    ),
    "centre time": (
        "a: The engineer can come on Tuesday at {time}. | c: Fine.",
        "c: I'd like a branch appointment. | a: What time? | c: {time}.",
        "a: Does {time} suit for a meeting? | c: {other_time} is better.",
    ),
    "clinic time": (
        "a: I can book you in tomorrow at {time}. | c: Perfect.",
        "c: Can I move my {time} appointment? | a: Yes, to {other_time}.",
        "a: Doctor {doctor} is free Friday, {time}. | c: I'll take it.",
    ),
    "dob": (
        "a: What's your date of birth? | c: {dob}.",
        "a: And when were you born? | c: {dob_a}, | a: Year? | c: {dob_b}.",
        "c: My birthday is {dob}, if you need it.",
        "a: I have the date of birth as {dob}. | c: Correct.",
    ),
    "dose": (
        "c: I've been taking {dose} of sertraline for {duration}.",
        "a: What dose are you on? | c: {dose}, twice a day.",
        "a: Take {dose} at night for {duration}. | c: All right.",
    ),
    "email": (
        "a: What's your email? | c: {email}.",
        "c: Send the confirmation to {email}. | a: Sure.",
    ),
    "account": (
        "a: Your account number, please? | c: {account}.",
        "c: My customer number is {account_a}, | a: Yes. | c: {account_b}.",
    ),
    "ssn": (
        "a: Your social security number? | c: {ssn}.",
        "c: My social is {ssn_a}, | a: Okay. | c: {ssn_b}.",
    ),
    "card": (
        "a: Card number? | c: {card}. | a: Expiry date? | c: {expiry}. | a: Security code? | c: {cvv}.",
        "c: My card is {card_a}, | a: Yes. | c: {card_b}, expires {expiry}.",
        "a: The long number, please? | c: {card}. | a: And the three digits on the back? | c: {cvv}.",
    ),
    "pin": (
        "a: Can you confirm your PIN? | c: {pin}.",
        "c: My pin is {pin}, and it isn't working. | a: I'll reset it.",
    ),
    "closing": (
        "a: Thank you, {first}. Goodbye.",
        "a: Anything else? | c: No, thanks.",
        "a: You're all set, {first}. | c: Bye.",
        "c: Thanks for your help. | a: Take care.",
    ),
}
