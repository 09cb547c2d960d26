// Puts the chat on a shop's page: a button, and a frame that loads when it is first pressed,
// or unseen for someone who may be waiting for a reply.
// <script src="https://support.example.com/static/embed.js" data-token="…" async></script>

(async (script) => {
  const gateway = new URL(script.src).origin;
  const WATCH_FOR_MS = 7 * 86_400_000;
  const STYLE = `
    :host { all: initial; }
    button, iframe { position: fixed; right: 20px; z-index: 2147483000; border: 0; }
    button {
      bottom: 20px; height: 52px; padding: 0 24px; border-radius: 26px; cursor: pointer;
      background: #0f5c4a; color: #fff; font: 600 15px system-ui, sans-serif;
      box-shadow: 0 4px 16px rgb(0 0 0 / 25%);
    }
    button:hover { background: #14705b; }
    button:focus-visible { outline: 2px solid #0f5c4a; outline-offset: 3px; }
    button.unread::after {
      content: ""; position: absolute; top: -3px; right: 2px; width: 14px; height: 14px;
      border: 2px solid #fff; border-radius: 50%; background: #d92d20;
    }
    iframe {
      bottom: 84px; width: 400px; height: min(680px, 100dvh - 104px); border-radius: 16px;
      background: #fff; box-shadow: 0 0 0 1px rgb(0 0 0 / 8%), 0 12px 40px rgb(0 0 0 / 22%);
    }
    @media (max-width: 480px), (max-height: 480px) {
      iframe { inset: 0; width: 100%; height: 100dvh; border-radius: 0; }
      button[aria-expanded="true"] { display: none; }
    }`;

  async function tokenFrom(url) {
    const response = await fetch(url, { cache: "no-store" });
    if (!response.ok) throw new Error(`It answered ${response.status}.`);
    return (await response.json()).token;
  }

  async function currentToken() {
    const { token, tokenCallback, tokenUrl } = script.dataset;
    try {
      if (tokenUrl) return await tokenFrom(tokenUrl);
      return tokenCallback ? await window[tokenCallback]() : token;
    } catch (error) {
      console.error(`Countersign: ${tokenUrl ?? `${tokenCallback}()`} gave no token.`, error);
      return null;
    }
  }

  /** Whose token it is. The gateway checks it; this only tells one customer from the next. */
  function holderOf(token) {
    try {
      const { email, sub } = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
      return `${email} ${sub}`;
    } catch {
      return "a guest";
    }
  }

  /** A browser may deny the page its storage. The mark then shows only on the page of the chat. */
  function chattedAt(moment) {
    try {
      if (moment) localStorage.setItem("countersign-chatted-at", moment);
      return Number(localStorage.getItem("countersign-chatted-at"));
    } catch {
      return 0;
    }
  }

  const inLanguage = (code) => new URLSearchParams({ language: code });
  const settings = await fetch(`${gateway}/chat/launcher?${inLanguage(document.documentElement.lang)}`).then(
    (response) => (response.ok ? response.json() : null),
    () => null,
  );
  if (!settings) {
    console.error(`Countersign: ${gateway} is down, or COUNTERSIGN_ALLOWED_ORIGINS lacks ${location.origin}.`);
    return;
  }
  if (!document.body) await new Promise((ready) => addEventListener("DOMContentLoaded", ready));

  const launcher = document.createElement("button");
  const frame = document.createElement("iframe");
  const address = `${gateway}/chat?${inLanguage(settings.language)}`;
  const tell = (type, more) => frame.contentWindow.postMessage({ countersign: type, ...more }, gateway);
  let language = settings.language;
  let ready = false;
  let holder = null;
  let unread = false;

  /** Loads the chat afresh if it shows another customer than this token's, and says whether it did. */
  function forgetOthersThan(token) {
    if (!holder || holder === holderOf(token)) return false;
    [holder, ready, unread, language] = [null, false, false, settings.language];
    frame.src = address;
    relabel();
    return true;
  }

  const checkWhoIsSignedIn = async () => holder && forgetOthersThan(await currentToken());

  function relabel() {
    const labels = settings.labels[language] ?? settings.labels.en;
    const own = frame.hidden && !unread && script.dataset.label;
    frame.title = labels.title;
    launcher.classList.toggle("unread", unread);
    launcher.lang = own ? document.documentElement.lang : language;
    launcher.textContent = own || labels[frame.hidden ? (unread ? "unread" : "open") : "close"];
  }

  function setOpen(open) {
    frame.hidden = !open;
    launcher.setAttribute("aria-expanded", open);
    unread = false;
    relabel();
    if (ready) tell(open ? "shown" : "hidden");
    if (!open) return;
    if (!frame.src) frame.src = address;
    frame.focus();
  }

  addEventListener("message", async ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== gateway) return;
    switch (data?.countersign) {
      case "ready":
        ready = true;
        tell(frame.hidden ? "watch" : "shown");
        break;
      case "token-wanted": {
        const token = await currentToken();
        if (token && forgetOthersThan(token)) break;
        holder ??= holderOf(token);
        tell("token", { token });
        break;
      }
      case "reply":
        unread = frame.hidden;
        relabel();
        break;
      case "chatted":
        chattedAt(data.at);
        break;
      case "language":
        language = data.language;
        relabel();
        break;
      case "close":
        setOpen(false);
        launcher.focus();
    }
  });
  launcher.onclick = async () => {
    const open = frame.hidden;
    if (open) await checkWhoIsSignedIn();
    setOpen(open);
  };
  new MutationObserver(checkWhoIsSignedIn).observe(script, { attributes: true });
  setOpen(false);

  // The shop's styles stay out of a shadow root, and its content policy allows a built sheet.
  const root = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  if (Date.now() - chattedAt() < WATCH_FOR_MS) frame.src = address;
  root.append(launcher, frame);
})(document.currentScript);
