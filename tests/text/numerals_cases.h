#pragma once

#include <string_view>

namespace voxmill::test {

// Each line has the ways in which a model may write something, between bars, then an arrow and what all of them give.
// A line without an arrow stays as it is. "_" is a pause of 1.5 s, and a word that begins with "=" is a key term.
inline constexpr std::string_view kNumeralCases = R"(
# Cardinals
zero -> 0
seven | 7 -> 7
thirteen -> 13
forty two | forty-two | Forty-Two | 42 -> 42
a hundred | one hundred | 1 hundred | 100 -> 100
a hundred and five | one hundred five | hundred and five | one hundred and 5 -> 105
nine hundred ninety nine | nine hundred and ninety-nine -> 999
fifteen hundred | 1,500 | 1500 | one thousand five hundred | 15 hundred | 1 thousand 500 | 1.5 thousand -> 1500
twenty five hundred and ten -> 2510
a thousand and one nights -> 1001 nights
twenty five thousand people | 25,000 people | 25000 people | 25 thousand people -> 25000 people
three hundred thousand and six -> 300006
one hundred and twenty thousand -> 120000
two million | 2 million | 2,000,000 -> 2 million
a million people | one million people -> 1 million people
one million two hundred thousand three | 1,200,003 -> 1200003
seven billion and four -> 7000000004
nine hundred trillion -> 900 trillion
one hundred and two hundred -> 100 and 200
one thousand and two thousand -> 1000 and 2000
a few hundred people
several thousand dollars
hundreds of them
half a million dollars
a quarter of a million dollars
thanks a million
the two of us -> the 2 of us

# Ordinals and plurals
the third floor | the 3rd floor -> the 3rd floor
the second floor | the 2nd floor -> the 2nd floor
her twenty first birthday | her twenty-first birthday | her 21st birthday -> her 21st birthday
the eleventh hour -> the 11th hour
the one hundred and twelfth time -> the 112th time
the one thousandth visitor -> the 1000th visitor
forty second street -> 42nd street
the thirty second of them -> the 32nd of them
a thirty second pause | a 30 second pause -> a 30 second pause
a thirty-second pause | a 30-second pause -> a 30-second pause
the first and fifteenth | the 1st and 15th -> the 1st and 15th
due on the first. | due on the 1st. -> due on the 1st.
twenty-first-century care -> 21st-century care
in her forties | in her 40s | in her 40's -> in her 40s
the nineteen nineties | the 1990s | the 1990's -> the 1990s
two twenties -> two 20s
take twenty first thing -> take 20 first thing

# Decimals and fractions
three point one four | 3.14 | 3 point 14 | three point fourteen -> 3.14
point five | zero point five | oh point five | .5 | 0.5 | point 5 -> 0.5
zero point zero five | point oh five -> 0.05
ninety eight point six | ninety-eight point six -> 98.6
one oh one point five -> 101.5
two point five million | 2.5 million | two and a half million -> 2.5 million
two and a half hours | 2 and a half hours | 2.5 hours -> 2.5 hours
a million and a half dollars -> $1.5 million
a thousand and a half -> 1500
two thirds of them | 2 thirds of them -> two thirds of them
1 third of a cup -> one third of a cup
two-thirds
one third
one half tablet
three quarters of an hour
a tenth of that
one hundredth of a second
1/2 tablet
half a tablet
that is the point
point taken
at this point five people left -> at this point 5 people left
At one point two men came in -> At one point 2 men came in
bullet point three -> bullet point 3
a five point plan -> a 5 point plan
1,5 mg

# Money
twenty five dollars | 25 dollars | $25 | $25.00 | twenty-five dollars | $25 dollars | 25$ | $ 25 -> $25
one dollar -> $1
a hundred dollars -> $100
twenty five dollars and fifty cents | $25.50 | $25 and 50 cents | twenty five dollars fifty | 25.5 dollars -> $25.50
nine dollars five cents | nine dollars, five cents -> $9.05
fifty cents | 50 cents | $0.50 | 50¢ -> 50 cents
fifteen hundred dollars | $1500 | $1,500 | 1,500 dollars -> $1,500
two point five million dollars | $2.5 million | 2.5 million dollars -> $2.5 million
three billion dollars | $3 billion | $3,000,000,000 -> $3 billion
five thousand dollars | $5 thousand -> $5,000
forty euros | €40 | 40€ -> €40
five pounds and twenty pence | £5.20 -> £5.20
£30
a twenty dollar bill | a twenty-dollar bill | a $20 bill -> a $20 bill
two twenty dollar bills | 2 $20 bills -> two $20 bills
five dollars and ten people -> $5 and 10 people
five dollars twenty times -> $5 20 times
a dollar
$25k
4-1-1 dollars -> $411
one thousand, two hundred and fifty dollars -> $1,250
three forty dollars -> $340

# Percentages and measures
twelve percent | 12 percent | 12% | twelve per cent | 12 % -> 12%
one percent -> 1%
point nine percent saline -> 0.9% saline
a hundred percent -> 100%
seventy kilograms | 70kg | 70 kilos -> 70 kg
one eighty pounds | 180 lbs | 180lbs | a hundred and eighty pounds -> 180 pounds
two point five centimeters | 2.5cm -> 2.5 cm
ninety eight point six degrees | 98.6° -> 98.6 degrees
thirty seven degrees Celsius | 37°C -> 37 degrees Celsius
minus five degrees | negative 5 degrees | -5 degrees -> -5 degrees
strep negative two days ago -> strep negative 2 days ago
one ten beats per minute -> 110 beats per minute
a forty five year old man | a forty-five-year-old man | a 45-year-old man | a 45 year old man -> a 45-year-old man
a one-year-old | a one year old -> a 1-year-old
she is six years old -> she is 6 years old
a two-week course -> a 2-week course
five foot ten -> 5 foot 10

# Doses
five hundred milligrams | 500 milligrams | 500mg | 500 mg | 500 MG | five hundred mg | 500-milligram -> 500 mg
point five milligrams | .5mg | 0.50 mg | zero point five milligrams -> 0.5 mg
five point zero milligrams | 5.0 mg -> 5 mg
1.000 mg
fifty micrograms | 50µg | 50 μg | 50 ug | 50mcg -> 50 mcg
ten milliliters | 10ml | 10 cc | ten millilitres -> 10 mL
ten units | 10U | 10 u -> 10 units
one unit | 1U -> 1 unit
four hundred international units | 400 IU -> 400 international units
fifty thousand units | 50000 units | 50,000U -> 50,000 units
one thousand milligrams | 1000mg | a thousand milligrams -> 1,000 mg
two million units | 2000000 units -> 2 million units
one gram | 1g -> 1 g
two liters | 2L -> 2 L
twenty milliequivalents | 20meq -> 20 mEq
ten milligrams per kilogram | 10mg/kg | 10 mg per kg -> 10 mg/kg
one point zero milligrams per deciliter | 1.0 mg/dl -> 1.0 mg/dL
250mg/5ml -> 250 mg/5 mL
40mg/day -> 40 mg/day
one and a half tablets -> 1.5 tablets
take one tablet -> take 1 tablet
take one twice a day -> take 1 twice a day
one or two puffs -> 1 or 2 puffs
every four to six hours -> every 4 to 6 hours
five oh milligrams -> 50 mg
one oh five milligrams -> 105 mg
point one two five milligrams -> 0.125 mg
zero point one twenty five milligrams -> 0.125 mg
point zero twenty five milligrams -> 0.025 mg
five slash three twenty five milligrams -> 5 slash 325 mg
one dash two tablets -> 1 dash 2 tablets
three oh Vicryl -> 3-0 Vicryl
a point five milligram tablet -> a 0.5 mg tablet
5-325mg | 5-325 milligrams -> 5-325 mg
500-1000 mg
milligrams of it
a 5G phone

# Numbers that must not fuse
two five milligram tablets | 2 5mg tablets | two 5 mg tablets | 2 five-milligram tablets -> two 5 mg tablets
take one twenty milligram tablet | take 1 20mg tablet -> take one 20 mg tablet
one _ twenty five milligram tablet -> one 25 mg tablet
two fifty milligrams -> 250 mg
take 2 50mg daily -> take two 50 mg daily
take two fifty milligram tramadol tablets
take two fifty milligrams
aspirin three twenty five milligrams daily -> aspirin 325 mg daily
amoxicillin eight seventy five milligrams twice a day -> amoxicillin 875 mg twice a day
take one and a half ten milligram tablets -> take one and a half 10 mg tablets
date of birth is four seven eighty one -> date of birth is 4 7 81
my PIN is four seven eighty one -> my PIN is 4781
I took twenty four tablets -> I took 24 tablets
aspirin eighty one daily -> aspirin 81 daily
twenty four hourly -> 24 hourly
two five hundred milligram tablets -> two 500 mg tablets
two zero point five milligram tablets -> two 0.5 mg tablets
one two point five milligram tablet -> one 2.5 mg tablet
thirty 5 mg tablets | 30 5mg tablets -> thirty 5 mg tablets
a hundred 5 mg tablets -> 100 5 mg tablets
twenty twenty five milligram tablets -> twenty 25 mg tablets
twenty, five milligram tablets -> 20, 5 mg tablets
one two five milligrams -> 1 2 5 mg
take two _ five milligram tablets -> take two 5 mg tablets
aspirin one eighty one daily -> aspirin one 81 daily
lost five ten pounds -> lost five 10 pounds
take two twenty of them -> take 2 20 of them
two three times a day | 2 3 times a day -> two 3 times a day
two-three times a day | 2-3 times a day -> 2-3 times a day
metformin five hundred two times a day | metformin 500 2 times a day -> metformin 500 two times a day
acyclovir eight hundred five times daily -> acyclovir 800 five times daily
metformin five hundred two tablets -> metformin 500 two tablets
lisinopril 10 1 tablet -> lisinopril 10 one tablet
take 30 2 tablets -> take 30 two tablets
dispense thirty two tablets -> dispense 32 tablets
dispense a hundred and two tablets -> dispense 102 tablets
dispense ninety three refills -> dispense 90 three refills
five six times a day -> five 6 times a day
lisinopril twenty two times a day -> lisinopril 20 two times a day
one point five three times daily -> 1.5 three times daily
aspirin three hundred one tablet daily -> aspirin 300 one tablet daily
at this point five milligrams is enough -> at this point 5 mg is enough
double five milligrams -> double 5 mg
between five and ten -> between 5 and 10
between two hundred and fifty milligrams -> between 200 and 50 mg
between a hundred and fifty and two hundred -> between 150 and 200
two to three hundred milligrams -> two to 300 mg
five to ten thousand -> five to 10000
five or six -> 5 or 6
fifteen twenty minutes -> fifteen 20 minutes
twenty thirty people -> 20 30 people
five ten fifteen twenty -> 5 10 15 20
two twenty page reports -> two 20 page reports
three ten minute walks -> three 10 minute walks
sugars were 142, 156, 138
in 2019, 2020, 2021, 2022
nineteen eighty four nineteen eighty five -> 1984 1985
days one, three, five -> days 1, 3, 5
two, four, six and eight -> 2, 4, 6 and 8
one, two, three tablets -> 1, 2, 3 tablets
500 mg 1-0-1
room 101, 102, 103
doses of 125, 250, 1000
the number 5 10 people -> the number five 10 people
taper 6-5-4-3-2-1
a four three two one taper -> a 4 3 2 1 taper
we start in three, two, one -> we start in 3, 2, 1
apartment four oh five, nine Mill Road -> apartment 405, 9 Mill Road
SW four zero NG -> SW four 0 NG
ten, nine, eight, seven -> 10, 9, 8, 7
Norco five three twenty five -> Norco 5 3 25
Advair two fifty fifty -> Advair 2 50 50
version one point two point three -> version 1.2 point 3
double 125
please double 108
double 108 to get the total
we can double two of them -> we can double 2 of them
triple three vessel disease -> triple 3 vessel disease
pain scores were 8, 6, 4
the payments were 125, 340, 1275
deposits of 1250, 1375, 1420, 1518
the balance on that account is 450, 325 is pending
vitals 98 72 16
born three fourteen nineteen fifty two -> born 3 14 1952
Q three twenty twenty four -> Q 3 2024
CO two twenty four -> CO 2 24
platelets two fifty thousand -> platelets two 50000
send the old one to 12 Oak Street
I have twenty. Five are new. -> I have 20. 5 are new.
twenty _ five -> 20 5
five hundred _ twenty -> 500 20
two. Hundred people -> 2. Hundred people
five _ hundred _ milligrams -> 500 mg
wait...5 mg
5²

# Blood pressure
one twenty over eighty | 120 over 80 | 120/80 | a hundred and twenty over eighty -> 120/80
one thirty five over eighty five -> 135/85
one eighty over one oh five -> 180/105
ninety over sixty -> 90/60
one ten over seventy millimeters of mercury | 110/70mmHg | 110 over 70 mm Hg -> 110/70 mmHg
stable at one twenty over eighty -> stable at 120/80
a hundred over thirty minutes -> 100 over 30 minutes
three over four -> 3 over 4

# Clock times
ten thirty p m | 10.30pm | 10:30 p.m. | 10:30 PM | 1030 pm | ten thirty p. m. | 10 30 P.M. | ten-thirty pm -> 10:30 p.m.
seven a m | 7am | 7:00 AM | seven a.m. -> 7 a.m.
nine oh five a m | 9.05am | 905 am -> 9:05 a.m.
twelve forty five pm, then -> 12:45 p.m., then
at one p.m. tomorrow -> at 1 p.m. tomorrow
Is it 8 pm? -> Is it 8 p.m.?
nine o'clock | 9 o’clock | nine o clock -> 9 o'clock
one o'clock -> 1 o'clock
at ten thirty | at 10.30 | at 10:30 -> at 10:30
by four fifteen today -> by 4:15 today
from nine thirty to ten fifteen -> from 9:30 to 10:15
my two fifteen appointment -> my 2:15 appointment
half past ten -> half past 10
sugars run around one twenty -> sugars run around 120
expiry is twelve twenty six -> expiry is 12 26
next dose at eight thirty -> next dose at 8:30
at ten colon thirty -> at 10:30
nine colon fifteen a m -> 9:15 a.m.
pulse steady at one ten -> pulse steady at 110
at ten thirty Main Street | at 1030 Main Street -> at 1030 Main Street
start at 1.25 daily
which one am I
14:30

# Dates and years
March third | March 3rd | March 3 | march third | March three -> March 3
March third twenty twenty four | March 3rd, 2024 | March 3 2024 | March third, two thousand twenty four -> March 3, 2024
May first | May 1st -> May 1
June twenty second, nineteen ninety nine -> June 22, 1999
January twenty twenty | January 2020 -> January 2020
January twenty twenty twenty -> January 20, 2020
July fourth seventeen seventy six -> July 4, 1776
the first of May | the 1st of May -> the 1st of May
April the second -> April the 2nd
on March third five milligrams -> on March 3rd 5 mg
in nineteen eighty four | in 1984 -> in 1984
nineteen oh five -> 1905
two thousand and five | two thousand five -> 2005
the twenty twenty four election -> the 2024 election
in twenty thirty -> in 2030
you may first ask
May one ask
they march ten miles -> they march 10 miles
3/14/2024
2024-03-14
03-14-2024
2019-2020

# Digit strings
four one one one | 4 1 1 1 | 4-1-1-1 | four, one, one, one | 4, 1, 1, 1 | four-one-one-one | four 1 1 one | 4111 -> 4111
double four oh seven | four four zero seven | double 4 0 7 | four four o seven -> 4407
my PIN is double 407 -> my PIN is 4407
the last four are 4, 1, 1, 1 -> the last 4 are 4111
for my balance the card is 4111, 2234 -> for my balance the card is 41112234
triple nine -> 999
double oh seven | oh oh seven | 007 -> 007
Zero Two Nine Main Street -> 029 Main Street
Oregon, three four two eight nine. -> Oregon, 34289.
nine one one | 9-1-1 -> 911
five five five, one two three, double four oh seven | 555-123-4407 | 555 123 4407 | 555 123-4407 -> 5551234407
(555) 123-4407
4-1-1-1, 2-2-3-4 | four one one one, two two three four -> 41112234
this one, four one one one -> this one, 4111
four one one one first name John -> 4111 first name John
four one one one twenty five dollars -> 4111 $25
one eight hundred five five five oh one four two | 1-800-555-0142 -> 18005550142
4111 1111 1111 1234 | 4111-1111-1111-1234 | 4111, 1111, 1111, 1234 -> 4111111111111234
four one one one _ one one one one -> 41111111
forty one eleven twenty two -> 411122
my PIN is one, two, three, four -> my PIN is 1234
extension four two -> extension 42
ending in forty one eleven -> ending in 4111
room two fifteen -> room 215
room four oh -> room 40
four one one one. Two two two two. -> 4111. 2222.
open twenty four seven -> open 24/7
fifty fifty -> 50/50
twenty twenty vision -> 20/20 vision
vision is twenty forty -> vision is 20/40
twenty twenty-five -> 2025

# Words that only look like numbers
one of them | 1 of them -> one of them
a second opinion | a 2nd opinion -> a second opinion
no one
no one came
at first
first of all
your first name
wait a second
one second please
one moment
one more thing
one day I will
for one day -> for 1 day
one another
one by one
one-on-one
a one-sided view
first-class mail
this one is mine
the other one
send me a new one?
one never knows
One perceives it
the big red one broke
Capital One card
Third, we check
two sons and one daughter -> 2 sons and 1 daughter
I have one.
I have one question | I have 1 question -> I have 1 question
press one -> press 1
type one diabetes -> type 1 diabetes
one out of ten -> 1 out of 10
a third party
oh I see
oh, two of them -> oh, 2 of them
oh one more thing
two, oh I see -> 2, oh I see
double check it
may
COVID-19
vitamin B12
a 401k

# Marks, commands and key terms
"twenty five," he said -> "25," he said
(five hundred milligrams). -> (500 mg).
“500mg!” -> “500 mg!”
Twenty five dollars? -> $25?
Done. 2 5mg tablets -> Done. Two 5 mg tablets
twenty (five) -> 20 (5)
five milligrams period -> 5 mg period
twenty comma five -> 20 comma 5
one twenty slash eighty -> 120 slash 80
ten colon thirty -> 10 colon 30
=Fifth =Third =Bank -> Fifth Third Bank
twenty =Five =Guys burgers -> 20 Five Guys burgers
=500mg -> 500mg
)";

}  // namespace voxmill::test
