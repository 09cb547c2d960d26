// Sends a file with its progress on show, and then the importer's report.

import { askBeforeLeaving, callout, element, onSubmit, show, table } from "./editing.js";

const LINES_SHOWN = 500;
const MEGABYTE = 1024 * 1024;
const form = document.getElementById("upload");
const [busy, report] = ["busy", "report"].map((id) => document.getElementById(id));
const pickers = [...form.querySelectorAll("[type=file]")];
const { holds, limit } = form.dataset;

for (const picker of pickers) {
  picker.addEventListener("change", () => {
    for (const other of pickers) if (other !== picker) other.value = "";
  });
}
askBeforeLeaving(() => !busy.hidden);
onSubmit(form, upload);

async function upload(button) {
  show(report);
  const files = pickers.flatMap((picker) => [...picker.files]);
  if (!files.length) return "Choose a file first.";
  const parts = holds === "articles" ? files.map(asArticle) : files;
  const size = parts.reduce((sum, part) => sum + part.size, 0);
  if (size > limit) {
    const [given, most] = [size, limit].map((bytes) => Math.ceil(bytes / MEGABYTE));
    return `That is ${given} MB, and an upload may be ${most} MB at most. Split it, or use the command line.`;
  }
  const options = new URLSearchParams([...new FormData(form, button)].filter(([, value]) => value));
  if (holds !== "articles") options.set("name", files[0].name);

  const body = holds === "articles" ? multipart(parts) : files[0];
  const { answer, trouble } = await send(`/v1/uploads/${holds}?${options}`, body);
  busy.hidden = true;
  if (trouble) {
    pointToOption(trouble);
    return trouble;
  }
  showReport(answer, options.has("dry_run"));
}

/** A folder's pictures and the like go by name alone, for the report. */
function asArticle(file) {
  const isRead = pickers[0].accept.split(",").some((end) => file.name.toLowerCase().endsWith(end));
  return new File(isRead ? [file] : [], file.webkitRelativePath || file.name);
}

function multipart(files) {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  return body;
}

/** Unlike `fetch`, this tells how much has been sent. */
function send(url, body) {
  const request = new XMLHttpRequest();
  progress("Sending…", 0);
  request.upload.onprogress = ({ loaded, total }) => progress("Sending…", loaded / total);
  request.upload.onload = () => progress("Sent. Now it is being read, which takes minutes for a large one…");
  request.open("POST", url);
  request.responseType = "json";
  request.setRequestHeader("X-CSRF-Token", document.querySelector('meta[name="csrf-token"]').content);
  request.send(body);
  return new Promise((resolve) => {
    request.onloadend = () =>
      resolve(request.status === 200 ? { answer: request.response } : { trouble: troubleOf(request) });
  });
}

function troubleOf({ status, response }) {
  if (status === 401) return "Your session has ended. Reload the page to sign in, and upload it again.";
  if (status >= 400 && status < 500) return response?.detail ?? `The server answered ${status}.`;
  return (
    "No report came back. If the file was sent whole, the import may still finish, and is then " +
    "listed under recent uploads. Otherwise choose the file again: repeating an upload is safe."
  );
}

function progress(words, share) {
  const [status, bar] = busy.children;
  busy.hidden = false;
  if (status.textContent !== words) status.textContent = words;
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
}

function pointToOption(trouble) {
  const field = [...form.querySelectorAll("details [name]")].find(({ name }) =>
    trouble.includes(`--${name.replace("_", "-")}`),
  );
  if (!field) return;
  field.closest("details").open = true;
  field.focus();
}

function showReport({ summary, warnings, remarks, sample = [] }, isDryRun) {
  const whole = new Blob([[summary, ...warnings, ...remarks, ""].join("\n")], { type: "text/plain" });
  const download = { href: URL.createObjectURL(whole), download: `${holds}-report.txt` };
  show(
    report,
    callout(isDryRun ? "info" : "good", summary),
    listOf(warnings, "To look at", "callout warn"),
    listOf(remarks, "Notes"),
    element("p", {}, element("a", download, "Download the report")),
    ...(sample.length ? sampleOf(sample) : []),
  );
  report.focus();
}

function listOf(lines, title, className = "") {
  if (!lines.length) return null;
  const items = lines.slice(0, LINES_SHOWN).map((line) => element("li", {}, line));
  const more = lines.length - items.length;
  return element(
    "div",
    { className },
    element("h3", {}, `${title} (${lines.length.toLocaleString()})`),
    element("ul", { className: "remarks", tabIndex: 0, ariaLabel: title }, ...items),
    more && element("p", {}, `The other ${more.toLocaleString()} are in the download.`),
  );
}

function sampleOf(rows) {
  const titles = Object.keys(rows[0]).map((key) => key[0].toUpperCase() + key.slice(1).replace("_", " "));
  const cell = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : [value].flat().join(" / "));
  const shown = table("The first rows", titles, rows.map((row) => Object.values(row).map(cell)));
  shown.classList.add("sample");
  return [element("h3", {}, "The first rows, as they were read"), shown];
}
