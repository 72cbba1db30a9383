// Puts the reader's names in the place of the server's labels, such as "speaker 0". Each format keeps a name as text.

const LABEL = String.raw`((?:speaker|channel)[ _]\d+)`;

function csvCell(name) {
  const isComputed = /^[=+\-@']/.test(name) || /^[\d .,:/\-+%$()eE]*\d[\d .,:/\-+%$()eE]*$/.test(name);
  return `"${isComputed ? "'" : ""}${name.replaceAll('"', '""')}"`;
}

const jsonPlace = [`(,"speaker":)"${LABEL}"`, JSON.stringify];

// What comes before a label and the label itself, and how a name is written there.
const PLACES = {
  txt: [`(^|\\n)${LABEL}(?=: )`, (name) => name],
  srt: [`( --> .*\\n)${LABEL}(?=: )`, (name) => name.replace(/[<{\\]|--(?=>)/g, "$&\u2060")],
  vtt: [`(\\n<v )${LABEL}(?=>)`, (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")],
  csv: [`(,\\d+\\.\\d{3},\\d+,)"${LABEL}"`, csvCell],
  rttm: [`( <NA> <NA> )${LABEL}`, (name) => name.replace(/\s/g, "_")],
  json: jsonPlace,
  jsonl: jsonPlace,
};

export function withNames(format, text, nameOf) {
  const [pattern, written] = PLACES[format];
  return text.replace(new RegExp(pattern, "g"), (_, before, label) => before + written(nameOf(label.replace("_", " "))));
}
