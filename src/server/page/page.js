import { withNames } from "./names.js";

const DOUBTFUL_BELOW = 0.6;
const COLOURS = ["#2b7bd6", "#d9822b", "#2a9d6f", "#b5539c", "#8a6d3b", "#d1495b", "#17a2b8", "#7a7a7a"];
const byId = (id) => document.getElementById(id);
let recording = null;
let upload = null;
let earlier = new Map();  // the people of the same recording, whose names are kept
let blobAddresses = [];

// Everything that comes from a file or the server is set as text, never as markup.
function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function addressOf(blob) {
  blobAddresses.push(URL.createObjectURL(blob));
  return blobAddresses.at(-1);
}

function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function playFrom(seconds) {
  byId("player").currentTime = seconds;
  byId("player").play().catch((error) => {
    if (error.name === "NotSupportedError") byId("status").textContent = "This browser cannot play that format.";
  });
}

function wordElement(word) {
  return element("span", {
    className: word.confidence < DOUBTFUL_BELOW ? "word doubtful" : "word",
    textContent: word.word,
    title: `${clock(word.start)}, confidence ${word.confidence.toFixed(2)}`,
    onclick: () => playFrom(word.start),
  });
}

// Those who spoke, by their labels. There are none unless speakers or channels were told apart.
function peopleOf({ segments }) {
  const people = new Map();
  for (const segment of segments.filter(({ speaker }) => speaker)) {
    const label = segment.speaker;
    if (!people.has(label)) people.set(label, { label, name: earlier.get(label)?.name ?? label, number: people.size, segments: [], tags: [] });
    people.get(label).segments.push(segment);
  }
  return people;
}

function coloured(box, person) {
  if (person) box.style.setProperty("--own", COLOURS[person.number % COLOURS.length]);
  return box;
}

// A turn is what one says before another speaks. It also ends at a pause after a sentence.
function showTurns({ words, text }, people) {
  const personOf = (word) => people.get(word.speaker ?? `channel ${word.channel}`);
  let turn = null;
  let at = 0;
  byId("turns").replaceChildren();
  words.forEach((word, index) => {
    const before = words[index - 1];
    const person = personOf(word);
    if (!before || personOf(before) !== person || (/[.?!。]$/.test(before.word) && word.start - before.end > 1)) {
      turn = coloured(element("p", { className: person?.number % 2 ? "turn other" : "turn" }), person);
      const heading = element("span", { className: "speaker", textContent: clock(word.start) });
      person?.tags.push(new Text(person.name));
      if (person) heading.prepend(person.tags.at(-1), " at ");
      turn.append(heading);
      byId("turns").append(turn);
    }
    // The text knows where its script has spaces.
    const found = text.indexOf(word.word, at);
    turn.append(found === at ? "" : " ", wordElement(word));
    if (found >= 0) at = found + word.word.length;
  });
}

function showPeople(people, duration) {
  const secondsOf = ({ segments }) => segments.reduce((sum, { start, end }) => sum + end - start, 0);
  const total = [...people.values()].reduce((sum, person) => sum + secondsOf(person), 0);
  byId("people").replaceChildren(...[...people.values()].map((person) => {
    const name = element("input", { value: person.name, maxLength: 40, ariaLabel: `Name of ${person.label}` });
    name.oninput = () => {
      person.name = name.value.replace(/[\p{Cc}\s]+/gu, " ").trim() || person.label;
      for (const tag of person.tags) tag.data = person.name;
    };
    const timeline = element("div", { className: "timeline" });
    for (const { start, end, text } of person.segments) {
      const block = element("span", { title: `${clock(start)} ${text}`, onclick: () => playFrom(start) });
      Object.assign(block.style, { left: `${100 * start / duration}%`, width: `${100 * (end - start) / duration}%` });
      timeline.append(block);
    }
    const talk = `${clock(secondsOf(person))}, ${Math.round(100 * secondsOf(person) / (total || 1))}%`;
    const row = coloured(element("div", { className: "person" }), person);
    row.append(name, timeline, element("span", { className: "talk", textContent: talk, title: "Talk time" }));
    return row;
  }));
}

function showDownloads(file, formats, people) {
  const nameOf = (label) => people.get(label)?.name ?? label;
  byId("downloads").replaceChildren("Download", ...Object.entries(formats).map(([format, text]) => {
    const named = () => new Blob([people.size ? withNames(format, text, nameOf) : text]);
    return element("a", { textContent: format, download: `${file.name}.${format}`, href: addressOf(named()) });
  }));
}

function show(file, formats) {
  const transcript = JSON.parse(formats.json);
  const people = earlier = peopleOf(transcript);
  blobAddresses.forEach((address) => URL.revokeObjectURL(address));
  blobAddresses = [];
  byId("name").textContent = file.name;
  byId("player").src = addressOf(file);
  showPeople(people, transcript.duration);
  showDownloads(file, formats, people);
  byId("people").oninput = () => {
    for (const link of byId("downloads").children) URL.revokeObjectURL(link.href);
    showDownloads(file, formats, people);
  };
  byId("warnings").replaceChildren(...transcript.warnings.map(({ message }) => element("li", { textContent: message })));
  showTurns(transcript, people);
  byId("status").textContent = `${transcript.words.length} words in ${clock(transcript.duration)} of audio.`;
  byId("result").hidden = false;
}

function queryFor(file) {
  const query = new URLSearchParams({ name: file.name, speakers: byId("speakers").value.trim() });
  for (const flag of ["multichannel", "diarize", "numerals", "dictation"]) query.set(flag, byId(flag).checked);
  query.set("redact", byId("redact").value);
  for (const list of ["keyterm", "replace"]) {
    for (const line of byId(list).value.split("\n").filter((each) => each.trim())) query.append(list, line);
  }
  return query;
}

async function transcribe(file) {
  if (!file) return;
  if (file !== recording) earlier = new Map();
  recording = file;
  upload?.abort();
  upload = new AbortController();
  byId("player").pause();
  byId("result").hidden = true;
  byId("again").hidden = false;
  byId("status").textContent = `Transcribing ${file.name}…`;
  try {
    const query = queryFor(file);
    const headers = byId("key").value ? { Authorization: `Bearer ${byId("key").value.trim()}` } : {};
    const reply = await fetch(`page/transcribe?${query}`, { method: "POST", body: file, headers, signal: upload.signal });
    const body = await reply.json();
    if (reply.status === 401) byId("key-label").hidden = false;
    if (!reply.ok) throw new Error(reply.status === 401 ? "enter the server's API key, and transcribe again" : body.err_msg);
    show(file, body);
  } catch (error) {
    if (error.name !== "AbortError") byId("status").textContent = `${file.name}: ${error.message}`;
  }
}

byId("file").onchange = ({ target }) => {
  transcribe(target.files[0]);
  target.value = "";
};
byId("speakers").oninput = () => byId("diarize").checked = true;
byId("diarize").onchange = ({ target }) => byId("speakers").value = target.checked ? byId("speakers").value : "";
byId("again").onclick = () => transcribe(recording);
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") transcribe(event.dataTransfer.files[0]);
  });
}
