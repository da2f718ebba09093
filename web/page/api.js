// Talks to the server, which alone knows the rules.

/**
 * @param {string} route
 * @param {Object|Blob|string|null} body Null makes it a GET.
 * @param {AbortSignal} [signal]
 */
async function request(route, body, signal) {
  const isFile = body instanceof Blob || typeof body === "string";
  const sending =
    body === null
      ? {}
      : {
          method: "POST",
          headers: { "Content-Type": isFile ? "application/x-go-sgf" : "application/json" },
          body: isFile ? body : JSON.stringify(body),
        };
  const response = await fetch(`api/${route}`, { ...sending, signal }).catch(error => {
    throw signal?.aborted ? error : new Error("Keima does not answer. Is `keima serve` running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {?Object} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Route]>}
 */
async function ask(route, body = null, signal = undefined) {
  const reply = await (await request(route, body, signal)).json();
  signal?.throwIfAborted();
  return reply;
}

/**
 * Hands on each line of a reply as it comes. Aborting ends the server's search.
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {Object} body
 * @param {AbortSignal} signal
 * @param {(reply: Replies[Route]) => void} onReply
 */
async function listen(route, body, signal, onReply) {
  const response = await request(route, body, signal);
  const reader = required(response.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let pending = ""; ; ) {
    const { value, done } = await reader.read();
    signal.throwIfAborted();
    if (done) return;
    /** @type {string[]} */
    const lines = (pending + value).split("\n");
    pending = lines.pop() ?? "";
    for (const reply of lines.map(line => JSON.parse(line))) {
      if (reply.error) throw new Error(reply.error);
      onReply(reply);
    }
  }
}

/** Work of which only the newest matters. */
class Task {
  /** @param {(error: unknown) => void} onFailure */
  constructor(onFailure = showError) {
    this.onFailure = onFailure;
  }

  /** @param {(signal: AbortSignal) => Promise<void>} work */
  async start(work) {
    this.stop();
    this.controller = new AbortController();
    const { signal } = this.controller;
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) this.onFailure(error);
    }
  }

  stop() {
    this.controller?.abort();
  }
}

/** @param {number} milliseconds @param {AbortSignal} signal */
async function pause(milliseconds, signal) {
  await new Promise(resolve => {
    setTimeout(resolve, milliseconds);
  });
  signal.throwIfAborted();
}
