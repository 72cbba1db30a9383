"use strict";

const DOUBTFUL_BELOW = 0.6;
const byId = (id) => document.getElementById(id);
let recording = null;
let upload = null;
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

function wordElement(word) {
  return element("span", {
    className: word.confidence < DOUBTFUL_BELOW ? "word doubtful" : "word",
    textContent: word.word,
    title: `${clock(word.start)}, confidence ${word.confidence.toFixed(2)}`,
    onclick() {
      byId("player").currentTime = word.start;
      byId("player").play().catch((error) => {
        if (error.name === "NotSupportedError") byId("status").textContent = "This browser cannot play that format.";
      });
    },
  });
}

// A turn is what one channel says before the other speaks. With one channel it ends at a pause after a sentence.
function showTurns({ words, text }) {
  const hasSides = words.some((word) => word.channel > 0);
  let turn = null;
  let at = 0;
  byId("turns").replaceChildren();
  words.forEach((word, index) => {
    const before = words[index - 1];
    if (!before || before.channel !== word.channel || (/[.?!。]$/.test(before.word) && word.start - before.end > 1)) {
      turn = element("p", { className: word.channel % 2 ? "turn other" : "turn" });
      const speaker = hasSides ? `Channel ${word.channel} at ` : "";
      turn.append(element("span", { className: "speaker", textContent: speaker + clock(word.start) }));
      byId("turns").append(turn);
    }
    // The text knows where its script has spaces.
    const found = text.indexOf(word.word, at);
    turn.append(found === at ? "" : " ", wordElement(word));
    if (found >= 0) at = found + word.word.length;
  });
}

function show(file, formats) {
  const transcript = JSON.parse(formats.json);
  blobAddresses.forEach((address) => URL.revokeObjectURL(address));
  blobAddresses = [];
  byId("name").textContent = file.name;
  byId("player").src = addressOf(file);
  byId("downloads").replaceChildren("Download", ...Object.entries(formats).map(([format, text]) =>
    element("a", { textContent: format, download: `${file.name}.${format}`, href: addressOf(new Blob([text])) })));
  byId("warnings").replaceChildren(...transcript.warnings.map(({ message }) => element("li", { textContent: message })));
  showTurns(transcript);
  byId("status").textContent = `${transcript.words.length} words in ${clock(transcript.duration)} of audio.`;
  byId("result").hidden = false;
}

async function transcribe(file) {
  if (!file) return;
  recording = file;
  upload?.abort();
  upload = new AbortController();
  byId("player").pause();
  byId("result").hidden = true;
  byId("again").hidden = false;
  byId("status").textContent = `Transcribing ${file.name}…`;
  try {
    const query = new URLSearchParams({ name: file.name, multichannel: byId("multichannel").checked });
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
byId("again").onclick = () => transcribe(recording);
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") transcribe(event.dataTransfer.files[0]);
  });
}
