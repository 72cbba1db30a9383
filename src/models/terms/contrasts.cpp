#include "models/terms/contrasts.h"

#include <algorithm>
#include <string>
#include <vector>

#include <numeric>
#include <sstream>
#include <utility>
#include "base/ascii.h"
#include "transcript/phrases.h"

namespace voxmill {
namespace {

using Parts = std::vector<std::string_view>;

std::string letters_of(std::string_view word) {
  std::string letters;
  for (const char byte : word) letters += key_byte(byte);
  std::erase(letters, ' ');
  return letters;
}

// Whether they are the same but for one of the parts each, at one place.
bool differ_by(const Parts& parts, std::string_view first, std::string_view second, bool only_at_start) {
  constexpr std::size_t kLeastShared = 3;
  for (const std::string_view one : parts) {
    for (std::size_t at = first.find(one); at != first.npos && (at == 0 || !only_at_start);
         at = first.find(one, at + 1)) {
      const auto gives_second = [&](std::string_view other) {
        return other != one && std::string(first).replace(at, one.size(), other) == second;
      };
      if (first.size() - one.size() >= kLeastShared && std::ranges::any_of(parts, gives_second)) return true;
    }
  }
  return false;
}

// Real words of medicine that are taken for each other, in groups. A model is unsure of these even when it is right.
constexpr std::string_view kSoundAlikes =
    "aphasia aphagia aphakia aplasia aphonia, ileum ilium ileus helium hilum, ileal ilial, perineal peroneal "
    "peritoneal perianal perennial, perineum peritoneum perineurium, perfusion profusion effusion infusion, perfuse "
    "profuse, vesicle vesical, vesicular vascular, prostate prostrate, prostatic prosthetic, palpation palpitation, "
    "palpate palpitate, reflux reflex, malleolus malleus, malleolar malar molar, arthritis arteritis, anuresis "
    "enuresis, mucus mucous, callus callous, viscus viscous, villus villous, phosphorus phosphorous, humeral "
    "humoral, humerus humorous, oral aural, ora aura, osteal ostial, osteoclast osteoblast, ureter urethra, "
    "urethral ureteral, uvula uvea vulva, carpal corporal, carotid parotid, coronal coronary corneal, coracoid "
    "coronoid choroid, cord chord, cytology psychology, psychosis sycosis, cirrhosis xerosis, serous scirrhous, "
    "facial fascial faucial, facies fascia feces, fecal thecal cecal, flexor flexure, flexion inflection, radical "
    "radicle, radicular reticular, tract track, plain plane, pleural plural, pleuritis pruritus, pleuritic "
    "pruritic, sight site cite, vein vain, heal heel, regimen regiment, discrete discreet, affect effect, elicit "
    "illicit, dilation dilatation, enervation innervation, enervate innervate, infarction infraction infection "
    "injection, ingestion injection, incision excision, inhibit exhibit, insulin inulin, keratosis ketosis, keratin "
    "carotene creatine creatinine, melanin melatonin, melena melanoma myeloma myoma, myelitis myositis, miosis "
    "meiosis mitosis mycosis, miotic mitotic mycotic myopic, menorrhagia metrorrhagia menorrhea, hemostasis "
    "homeostasis, hematemesis hemoptysis, hematoma hepatoma hamartoma, neuritis nephritis, neurosis necrosis "
    "nephrosis narcosis, neurology urology nephrology, neurologic urologic, pyelitis phlebitis, paresis paralysis, "
    "parental parenteral, pedal petal, pericardial precordial, recession resection, stasis status, stoma stroma "
    "struma, thenar thinner, thymus thalamus, thyroxine thymosin, tinnitus tendinitis, tinea tenia, tonic clonic, "
    "trachea trachoma, venous venus, vertex vortex, vertebral ventral, alveolar areolar, alveolus areola, anergy "
    "allergy energy, apposition opposition, arrhythmia erythema, atopic ectopic, atrial arterial, atrophy "
    "dystrophy, axis access, axillary maxillary auxiliary ancillary, basal basil basilar, bile bowel, breech "
    "breach, calculus calculous, cecum sacrum, colic colonic, cystic septic, diaphysis diastasis diathesis, "
    "diuresis diaphoresis, dyspnea dysphonia dysphoria dystonia, emesis nemesis, eczema edema emphysema empyema, "
    "fundus fungus, glands glans, gavage lavage, lice lyse, lumbar lumber, macule papule, metacarpal metatarsal, "
    "metastasis metaphysis, occult ocular, optic otic, palate pallet palette, perforation proliferation, ptosis "
    "stenosis, rectal renal retinal, sac sack, saccular sacral, spondylosis spondylolysis spondylolisthesis, sprain "
    "strain, suppuration separation, tic tick, tuberculous tuberous, uremia anemia, valgus varus, varicose "
    "verrucous, vagal vaginal, virile viral, wheal wheel, "
    // Drugs, and those of one family that differ in dose.
    "prednisone prednisolone methylprednisolone primidone, hydroxyzine hydralazine hydroxyurea, celexa celebrex "
    "cerebyx, "
    "clonidine klonopin clozapine clomiphene, clonazepam lorazepam alprazolam clobazam diazepam diltiazem, "
    "metformin metronidazole, tramadol trazodone toradol, bupropion buspirone, lamotrigine lamivudine lamictal "
    "lamisil, "
    "zantac xanax zyrtec zyprexa, dopamine dobutamine, hydrocodone oxycodone oxycontin hydromorphone oxymorphone "
    "morphine, "
    "glipizide glyburide gliclazide glimepiride, fluoxetine duloxetine paroxetine fluvoxamine, plavix paxil taxol, "
    "quinine quinidine, vinblastine vincristine vinorelbine, ephedrine epinephrine norepinephrine phenylephrine, "
    "cisplatin carboplatin oxaliplatin, doxorubicin daunorubicin idarubicin, docetaxel paclitaxel, "
    "chlorpromazine chlorpropamide clomipramine, carbamazepine oxcarbazepine, cyclosporine cycloserine, "
    "nicardipine nifedipine nimodipine, amlodipine amiloride amiodarone, fentanyl sufentanil alfentanil, "
    "risperidone ropinirole, olanzapine quetiapine, sitagliptin saxagliptin sumatriptan zolmitriptan, "
    "humalog humulin novolog novolin, methadone metolazone methimazole, rifampin rifaximin, guaifenesin guanfacine, "
    "acyclovir valacyclovir valganciclovir ganciclovir, omeprazole esomeprazole fomepizole, citalopram escitalopram, "
    "loratadine desloratadine, cetirizine levocetirizine sertraline, penicillin penicillamine, sulfasalazine "
    "sulfadiazine, "
    "azithromycin erythromycin clarithromycin, cefazolin cefoxitin cefotetan ceftazidime ceftriaxone cefotaxime, "
    "tizanidine tiagabine, lasix luvox losec, heparin hespan, ofloxacin levofloxacin ciprofloxacin";

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at <= b.size(); ++at) {
      const std::size_t best = std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter == b[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

// Whether another word of the term's group is nearer to what was heard, as "prednisolone" is to "pridnis alone".
bool sound_alike(std::string_view heard, std::string_view term) {
  if (heard.ends_with('s') && term.ends_with('s') &&
      sound_alike(heard.substr(0, heard.size() - 1), term.substr(0, term.size() - 1)))
    return true;
  for (std::size_t start = 0, end = 0; start < kSoundAlikes.size(); start = end + 1) {
    end = std::min(kSoundAlikes.find(',', start), kSoundAlikes.size());
    const std::string_view group = kSoundAlikes.substr(start, end - start);
    if (!is_among(term, group)) continue;
    std::istringstream words{std::string(group)};
    for (std::string word; words >> word;) {
      if (edit_distance(heard, word) < edit_distance(heard, term)) return true;
    }
  }
  return false;
}

}  // namespace

bool are_in_contrast(std::string_view first, std::string_view second) {
  static const Parts kPrefixes[] = {
      {"", "a", "an", "ab", "anti", "contra", "de", "dis", "dys", "il", "im", "in", "ir", "mal", "non", "un"},
      {"ab", "ad"},
      {"af", "ef"},
      {"a", "de", "pro", "re"},
      {"in", "im", "ex", "e", "de"},
      {"pre", "post", "peri", "ante", "antero", "retro"},
      {"uni", "bi", "tri", "ipsi", "contra", "mono", "di"},
      {"sub", "supra", "super", "infra"},
      {"sup", "inf", "ant", "post", "int", "ext"},
  };
  static const Parts kAnywhere[] = {
      {"hypo", "hyper", "hyp", "normo", "eu"},
      {"inter", "intra", "extra"},
      {"micro", "macro", "normo"},
      {"milli", "micro"},
      {"brady", "tachy"},
      {"endo", "exo", "ecto"},
      {"homo", "hetero"},
      {"poly", "olig", "oligo"},
      {"ectomy", "otomy", "ostomy", "oscopy"},
      {"phagia", "phasia", "plasia", "phonia"},
      {"itis", "osis"},
      {"emia", "uria"},
      {"kal", "calc", "natr"},
      {"ureter", "urethr"},
      {"systol", "diastol"},
  };
  const std::string a = letters_of(first);
  const std::string b = letters_of(second);
  return sound_alike(a, b) ||
         std::ranges::any_of(kPrefixes, [&](const Parts& parts) { return differ_by(parts, a, b, true); }) ||
         std::ranges::any_of(kAnywhere, [&](const Parts& parts) { return differ_by(parts, a, b, false); });
}

}  // namespace voxmill
