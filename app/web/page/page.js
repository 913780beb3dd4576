// Runs before textual.js, which reads the terminal's data attributes and opens the socket.
const terminal = document.getElementById("terminal");
terminal.dataset.sessionWebsocketUrl = `${location.origin.replace("http", "ws")}${location.pathname}ws`;
terminal.dataset.fontSize = innerWidth < 600 ? 12 : 15;

// textual.js keeps its socket to itself, and the buttons need it.
let socket;
window.WebSocket = class extends WebSocket {
  constructor(...parts) {
    super(...parts);
    socket = this;
    this.addEventListener("open", () => terminal.querySelector("textarea").focus());
  }
};

const KEYS = {
  esc: "\x1b", tab: "\t", "⇧tab": "\x1b[Z",
  "←": "\x1b[D", "↓": "\x1b[B", "↑": "\x1b[A", "→": "\x1b[C",
  "^C": "\x03", "^X": "\x18", enter: "\r",
};
for (const [label, sequence] of Object.entries(KEYS)) {
  const button = Object.assign(document.createElement("button"), { textContent: label });
  // Taking the focus would put the phone's keyboard away.
  button.onmousedown = (event) => event.preventDefault();
  button.onclick = () => socket.send(JSON.stringify(["stdin", sequence]));
  document.getElementById("keys").append(button);
}

// Safari lays its keyboard over the page, and does not resize it.
visualViewport.onresize = () => {
  document.body.style.height = `${visualViewport.height * visualViewport.scale}px`;
  dispatchEvent(new Event("resize"));
};

// A phone drops the socket while it sleeps.
document.onvisibilitychange = () => {
  if (!document.hidden && socket?.readyState === WebSocket.CLOSED) location.reload();
};
