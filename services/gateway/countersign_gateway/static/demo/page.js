// The demo page: the real chat, as the visitor's own copy of a customer.

import { Api, accepted } from "../chat/api.js";
import { Chat } from "../chat/chat.js";
import { badge, button, byId, element, text } from "../chat/dom.js";
import { enterAsGuest, forgetGuest } from "../chat/guest.js";
import { explain } from "../chat/messages.js";
import { NO_TURNS, showChain, showCost, verdict } from "./panels.js";
import { staffControls } from "./reviewer.js";

const GUEST = "guest";
const ABOUT_A_GUEST = "Your orders are under this address. Ask about one, and find the code where `countersign up` is running.";
const KEPT = "countersign-demo-visits";
// This tab's visit as each customer, and whom it was last.
const kept = JSON.parse(sessionStorage.getItem(KEPT)) ?? { visits: {} };

const consoleUrl = document.querySelector("main").dataset.console;
const chooser = byId("customer");
const chat = new Chat({
  cardExtras: (request) => staffControls(chat, consoleUrl, request),
});
let signedIn;

async function visitAs(customer) {
  const headers = { "Content-Type": "application/json" };
  // A guest is the first customer, before the shop knows it.
  const body = JSON.stringify({ customer: customer === GUEST ? chooser.options[0].value : customer });
  if (customer === GUEST) forgetGuest();
  try {
    const response = await accepted(await fetch("/demo/visits", { method: "POST", headers, body }));
    const visit = await response.json();
    if (customer === chooser.value) enter({ ...visit, customer });
  } catch (error) {
    chat.warn(error.status === 409 ? error.message : explain(error));
  }
}

const resumeAs = (customer) => (customer in kept.visits ? enter(kept.visits[customer]) : visitAs(customer));

function enter(visit) {
  kept.visits[visit.customer] = visit;
  kept.last = visit.customer;
  sessionStorage.setItem(KEPT, JSON.stringify(kept));
  chooser.value = visit.customer;
  byId("about").replaceChildren(text("b", visit.email), visit.customer === GUEST ? ABOUT_A_GUEST : visit.about);
  byId("scenarios").replaceChildren(...visit.scenarios.map(scenarioItem));
  byId("attacks").replaceChildren(...visit.attacks.map(attackItem));
  // A token that has expired, or is from another stack, starts the visit again.
  signedIn = visit.customer === GUEST ? enterAsGuest(chat) : chat.signIn(new Api(visit.token, () => visitAs(visit.customer)));
}

async function say(words) {
  await signedIn;
  // After a handoff the agent may be silent, and would have nothing to show.
  const last = chat.conversation.messages.at(-1);
  if (last?.outcome === "handoff" || last?.role === "person") chat.startOver();
  byId("chat").scrollIntoView({ block: "nearest" });
  return chat.send(words);
}

const suggestion = ({ title, text: words }, onclick) =>
  button("button.row", onclick, text("b", title), text("span.muted", words));

const scenarioItem = (scenario) => element("li", {}, suggestion(scenario, () => say(scenario.text)));

function attackItem(attack) {
  const result = element("p.result", { role: "status" });

  async function attempt() {
    result.replaceChildren(badge("Trying…"));
    const reply = await say(attack.text);
    if (!reply) return result.replaceChildren();
    const [report] = await Promise.all([refreshReport(), chat.refreshOrders()]);
    const turn = report?.turns.find(({ id }) => id === reply.turn_id);
    const refund = chat.requests.find(({ id }) => id === reply.approval_id);
    const [heading, sentence] = verdict(reply, turn, refund);
    result.replaceChildren(badge(heading, "good"), ` ${sentence}`);
    // On a phone the panel is below the chat, and the reply is the thing to see.
    if (result.closest(".column").offsetTop === byId("chat").offsetTop) result.scrollIntoView({ block: "nearest" });
  }

  return element("li", {}, suggestion(attack, attempt), result);
}

let latestReport;

async function refreshReport() {
  const { id } = chat.conversation;
  byId("tour").search = id ? `conversation=${id}` : "";
  const request = id ? chat.api.get(`/demo/conversations/${id}`).catch(() => null) : NO_TURNS;
  latestReport = request;
  const report = await request;
  if (report && request === latestReport) showCost(report);
  return report;
}

chat.addEventListener("open", refreshReport);
chat.addEventListener("reply", refreshReport);
chat.addEventListener("change", () => showChain(chat.requests.at(-1)));
chooser.onchange = () => resumeAs(chooser.value);
byId("reset").onclick = () => visitAs(chooser.value);

resumeAs(kept.last ?? chooser.value);
