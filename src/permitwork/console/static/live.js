// Keeps a page up to date, and leads a plain link to the person's private root. All else works without script.

const PULSE_MILLISECONDS = 1000;
const MOST_FAILURES = 30; // A forgotten tab must not offer its cookie to whatever takes the port later.
const byId = (id) => document.getElementById(id);

function findPrivateRoot({ root, signedIn, mayBeSignedIn }) {
  if (signedIn !== undefined) localStorage.setItem("root", root);
  const known = localStorage.getItem("root");
  if (mayBeSignedIn !== undefined && known && known !== root) {
    location.replace(known + location.pathname.slice(root.length) + location.search);
  }
}

async function redraw() {
  const reply = await fetch(location.href);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.ok) throw new Error(reply.statusText);
  const focused = document.activeElement.id;
  const typed = [...document.querySelectorAll("#reason, #search")];
  byId("main").replaceWith(page.getElementById("main"));
  for (const field of typed) if (byId(field.id)) byId(field.id).value = field.value;
  if (focused) byId(focused)?.focus({ preventScroll: true });
  if (document.title !== page.title) byId("announcer").textContent = document.title = page.title;
}

async function takePulse({ pulse, version }) {
  const reply = await fetch(pulse);
  if (reply.status === 401) return location.reload();
  const now = await reply.json();
  if (now.version !== version) return redraw();
  if (byId("progress")) {
    byId("progress").value = now.done;
    byId("done").textContent = now.done.toLocaleString("en");
  }
}

async function follow() {
  let failures = 0;
  while (byId("main").dataset.pulse && failures < MOST_FAILURES) {
    await new Promise((resolve) => setTimeout(resolve, PULSE_MILLISECONDS));
    failures = await takePulse(byId("main").dataset).then(() => 0, () => failures + 1);
    // A short gap is another process taking over the port.
    byId("offline").hidden = failures < 3;
  }
}

// A double click would otherwise end on "already decided".
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.dataset.sent) event.preventDefault();
  form.dataset.sent = "yes";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && byId("search") && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    byId("search").focus();
  }
});

follow();
findPrivateRoot(document.body.dataset);
