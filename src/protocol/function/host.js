// Runs the functions of a bot's file for the referee: a line of JSON in, a line out.
//
// It only lists what the file defines and makes the calls that it is told to. A script runs in a
// context of its own, where the page is an object that accepts anything and does nothing.

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const util = require("node:util");
const vm = require("node:vm");

const MAX_NAMES = 100;
const ENDLESS_AFTER_MS = 2000;
const PAGE = ["document", "navigator", "location", "localStorage", "Audio", "Image", "confirm"];
const WAITS = ["setTimeout", "requestAnimationFrame"];
/** The start of a function that wraps a whole script, and so hides its names. */
const WRAPPER =
  /^(?:\$\(|jQuery\(|[;!]?\(|(?:document|window)\.(?:addEventListener|onload)).*(?:function\s*\w*\s*\(.*\)|=>)\s*\{/m;

class Stop extends Error {}

/**
 * @typedef {{ evaluate: (code: string) => any, source: string }} Program
 * @typedef {{ function: string, args: any[], named: Record<string, any>, new: any[],
 *   state: Record<string, any>, trial?: { seed: number, seconds: number } }} Request
 */

/** @type {(() => void)[]} What the page would run once it has loaded, or after a delay. */
const pending = [];
let isSilent = false;

/** @returns {any} Any part of a page. */
function inert(name = "") {
  /** @type {Record<string | symbol, any>} */
  const own = { [Symbol.toPrimitive]: () => "", [Symbol.iterator]: () => [].values(), length: 0 };
  return new Proxy(function () {}, {
    get: (_, key) => (key in own || key === "then" ? own[key] : inert(String(key))),
    set: () => true,
    construct: () => inert(),
    apply(_, __, args) {
      const isOnLoad = ["$", "ready"].includes(name) || /load/i.test(String(args[0]));
      pending.push(...args.filter((it) => isOnLoad && typeof it === "function"));
      return inert();
    },
  });
}

/** @param {string} file */
function makeContext(file) {
  const stop = () => {
    throw new Stop();
  };
  /** @param {any[]} words */
  const log = (...words) => isSilent || fs.writeSync(2, util.format(...words) + "\n");
  const load = createRequire(file);
  const module = { exports: {} };
  /** @type {Record<string, any>} */
  const globals = {
    ...Object.fromEntries(
      [...PAGE, "$", "jQuery", "addEventListener"].map((it) => [it, inert(it)]),
    ),
    ...Object.fromEntries(
      WAITS.map((it) => [it, (/** @type {() => void} */ f) => pending.push(f)]),
    ),
    ...{ alert() {}, setInterval() {}, clearInterval() {}, clearTimeout() {}, prompt: stop },
    ...{ module, exports: module.exports, __filename: file, __dirname: path.dirname(file) },
    ...{ Buffer, URL, performance, structuredClone },
    process: {
      ...process,
      argv: ["node", file],
      stdin: inert(),
      stdout: { write: log },
      exit: stop,
    },
    console: new Proxy({}, { get: () => log }),
    require: (/** @type {string} */ name) => (/readline|prompt/.test(name) ? inert() : load(name)),
  };
  const context = vm.createContext(globals);
  vm.runInContext("var window = this, self = this, global = this", context);
  return context;
}

/** @param {string} file @returns {Promise<Program>} */
async function load(file) {
  const text = fs.readFileSync(file, "utf8");
  const scripts = [...text.matchAll(/<script\b[^>]*>([^]*?)<\/script>/gi)].map((it) => it[1]);
  const source = /\.html?$/i.test(file) ? scripts.join("\n;") : text;
  const context = makeContext(file);
  /** @param {string} code */
  const evaluate = (code) => (context.evaluateInside ?? context.evaluateOutside)(code);
  vm.runInContext("var evaluateOutside = (code) => (0, eval)(code)", context);
  if (/^import\b/m.test(source)) {
    Object.assign(globalThis, Object.fromEntries(PAGE.slice(0, 1).map((it) => [it, inert()])));
    console.log = context.console.log;
    context.module.exports = { ...(await import(pathToFileURL(file).href)) };
    return { evaluate, source };
  }
  const script = source
    .replace(/^export default (?=(?:async )?(?:function|class) \w)|^export (?=\w)(?!default)/gm, "")
    .replace(/^export default /m, "module.exports = ")
    .replace(/^export \{[^}]*\}/gm, "")
    .replace(WRAPPER, (start, at) =>
      isHidden(source, at) ? `${start} evaluateInside = (code) => eval(code);` : start,
    );
  context.evaluateInside = undefined;
  const compiled = new vm.Script(script, { filename: file });
  const isPage = /\b(?:document|window|prompt)\b|\$\(/.test(source);
  try {
    const isOpen = /^while \(!?\w+\)/m.test(source);
    compiled.runInContext(context, { timeout: isPage || isOpen ? ENDLESS_AFTER_MS : undefined });
    pending.push(...[context.onload].filter(Boolean));
    await within(ENDLESS_AFTER_MS, runPending);
  } catch (error) {
    if (!(isPage || error instanceof Stop || isTimeout(error))) throw error;
  }
  return { evaluate, source };
}

/** Whether most of a script's functions lie inside the wrapper that starts at `start`. */
function isHidden(/** @type {string} */ source, /** @type {number} */ start) {
  const outside = source.match(
    /^(?:async )?function \w|^(?:const|let|var) \w+ = .*(?:=>|function)/gm,
  );
  return (outside?.length ?? 0) < 2 || start === 0;
}

/** @param {any} error */
function isTimeout(error) {
  return error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
}

function runPending() {
  const due = pending.splice(0);
  due.forEach((work) => work());
}

const timed = { context: vm.createContext({}), script: new vm.Script("work()") };

/** @param {number | undefined} timeout @param {() => any} work */
function within(timeout, work) {
  timed.context.work = work;
  return timeout ? timed.script.runInContext(timed.context, { timeout }) : work();
}

/** @param {Function} code */
function parameters(code) {
  const text = String(code).replace(/\/\*[^]*?\*\/|\/\/.*/g, "");
  const pattern = /^class\b/.test(text)
    ? /constructor\s*\(([^)]*)\)/
    : /^(?:async\s+)?(\w+)\s*=>|\(([^)]*)\)/;
  const listed = (text.match(pattern)?.slice(1).find(Boolean) ?? "").split(",");
  const words = listed.map((it) => it.trim()).filter(Boolean);
  return words.map((it) => ({ name: it.split("=")[0].trim(), is_optional: /=|^\.\.\./.test(it) }));
}

/** @param {any} value @returns {any} */
function toJson(value, depth = 0) {
  if (["string", "number", "boolean"].includes(typeof value)) return value;
  if (typeof value !== "object" || value === null || depth > 3) return null;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return Array.from(/** @type {any[]} */ (value).slice(0, 1100), (it) => toJson(it, depth + 1));
  }
  const entries = Object.entries(value).slice(0, MAX_NAMES);
  return Object.fromEntries(entries.map(([key, it]) => [key, toJson(it, depth + 1)]));
}

/** The variables that may be a board or a mark. @param {[string, any][]} entries */
function plainValues(entries) {
  const values = entries
    .filter(([, it]) => typeof it !== "function")
    .map(([key, it]) => [key, toJson(it)]);
  return Object.fromEntries(
    values.filter(([, it]) => JSON.stringify(it).length < 400).slice(0, MAX_NAMES),
  );
}

class Host {
  /** @param {Program} program */
  constructor({ evaluate, source }) {
    this.evaluate = evaluate;
    this.source = source;
    /** @type {Map<string, any>} */
    this.instances = new Map();
    /** @type {Map<any, [string, any][]>} */
    this.firstValues = new Map();
    const exported = evaluate("module.exports");
    const isOne = typeof exported === "function";
    this.exported = isOne ? { [exported.name || "default"]: exported } : exported;
  }

  /** Everything that the file names or exports. @returns {[string, any][]} */
  definitions() {
    const declared = this.source.matchAll(
      /\b(?:function|class|let|const|var)\s+([\w$]+)|^\s*(\w+) = |,\s+(\w+) = /gm,
    );
    const names = [...declared].map((it) => it[1] ?? it[2] ?? it[3]);
    return [...new Set([...names, ...Object.keys(this.exported)])].flatMap((name) => {
      try {
        return [/** @type {[string, any]} */ ([name, this.lookUp(name)])];
      } catch {
        // It is a local name of some function.
        return [];
      }
    });
  }

  /** @param {string} name */
  lookUp(name) {
    return Object.hasOwn(this.exported, name) ? this.exported[name] : this.evaluate(name);
  }

  /** @param {string} owner @param {any[]} args */
  instance(owner, args) {
    const [key, kind] = [owner + JSON.stringify(args), this.lookUp(owner)];
    if (!this.instances.has(key)) {
      const isClass = typeof kind === "function" && kind.prototype;
      this.instances.set(key, isClass ? within(ENDLESS_AFTER_MS, () => new kind(...args)) : kind);
    }
    return this.instances.get(key);
  }

  /** @param {string} name */
  method(name, args = /** @type {any[]} */ ([])) {
    const [owner, method] = name.split(".");
    if (!method) return { self: undefined, code: this.lookUp(name) };
    const kind = this.lookUp(owner);
    const self = Object.hasOwn(kind, method) ? kind : this.instance(owner, args);
    return { self, code: self[method] };
  }

  /** @param {string} name */
  describe(name) {
    try {
      const { self, code } = this.method(name);
      if (typeof code !== "function" || util.types.isProxy(code)) return [];
      const kind = self && this.lookUp(name.split(".")[0]);
      const made = self !== kind ? parameters(kind) : [];
      const attributes = self ? plainValues(Object.entries(self)) : null;
      return [{ name, parameters: parameters(code), new: made, attributes }];
    } catch {
      return [];
    }
  }

  /** @param {string | undefined} chosen */
  contents(chosen) {
    const definitions = this.definitions().filter(([, it]) => !util.types.isProxy(it));
    const names = definitions.flatMap(([name, value]) => {
      const isObject =
        value && !Array.isArray(value) && ["object", "function"].includes(typeof value);
      const members = isObject
        ? [...Object.keys(value), ...Object.getOwnPropertyNames(value.prototype ?? {})]
        : [];
      const methods = members.filter((it) => it !== "constructor").map((it) => `${name}.${it}`);
      return /^class\b/.test(typeof value === "function" ? String(value) : "")
        ? methods
        : [name, ...methods];
    });
    const all = () =>
      names
        .slice(0, 3 * MAX_NAMES)
        .flatMap((it) => this.describe(it))
        .slice(0, MAX_NAMES);
    const functions = chosen ? this.describe(chosen) : all();
    if (chosen && functions.length === 0) {
      fail(
        `it has no function ${chosen}; the candidates are ${
          all()
            .map((it) => it.name)
            .join(", ") || "none"
        }`,
      );
    }
    this.instances.clear();
    const texts = [...this.source.matchAll(/(["'`])([^"'`\n]{0,2})\1/g)].map((it) => it[2]);
    return {
      functions,
      is_chosen: Boolean(chosen),
      variables: plainValues(definitions.filter(([, it]) => it !== undefined)),
      unset: definitions.filter(([, it]) => it === undefined).map(([name]) => name),
      texts: [...new Set(texts)].slice(0, MAX_NAMES),
    };
  }

  /** Returns the value that the variable then holds. @param {any} self @param {string} name @param {any} value */
  assign(self, name, value) {
    if (self) return (self[name] = value);
    try {
      return this.evaluate(`(value => ${name} = value)`)(value);
    } catch {
      // It is a constant, and if it is a board it can be filled in place.
      return typeof value === "object" ? Object.assign(this.evaluate(name), value) : value;
    }
  }

  /** A game's flags and counts go back to how they began, since each call may be of another game. */
  restoreScalars(/** @type {any} */ self) {
    if (!this.firstValues.has(self)) {
      const isScalar = (/** @type {[string, any]} */ [, it]) =>
        ["string", "number", "boolean"].includes(typeof it);
      this.firstValues.set(
        self,
        (self ? Object.entries(self) : this.definitions()).filter(isScalar),
      );
    }
    this.firstValues.get(self)?.forEach(([name, value]) => this.assign(self, name, value));
  }

  /** @param {Request} request */
  async call(request) {
    const math = this.evaluate("Math");
    const random = math.random;
    /** @type {() => any[]} */
    let boards = () => [];
    try {
      const { self, code } = this.method(request.function, request.new);
      // A board that is both an argument and a variable is one object, as in the bot's own game.
      const state = Object.entries(request.state);
      if (state.length > 0) this.restoreScalars(self);
      const shared = new Map(
        state.map(([name, it]) => [JSON.stringify(it), this.assign(self, name, it)]),
      );
      const args = request.args.map((it) => shared.get(JSON.stringify(it)) ?? it);
      const named = parameters(code)
        .slice(args.length)
        .map((it) => request.named[it.name]);
      boards = () => [...state.map(([name]) => (self ? self[name] : this.evaluate(name))), ...args];
      isSilent = Boolean(request.trial);
      if (request.trial) math.random = seeded(request.trial.seed);
      const limit = request.trial && Math.ceil(request.trial.seconds * 1000);
      pending.length = 0;
      let returned = within(limit, () => code.apply(self, [...args, ...named]));
      // A page often makes its move after a delay.
      if (returned === undefined || util.types.isPromise(returned)) within(limit, runPending);
      returned = await (request.trial ? Promise.race([returned, settle()]) : returned);
      const shown = util.inspect(returned, { depth: 2, breakLength: Infinity }).slice(0, 200);
      return { returned: toJson(returned), shown, boards: boards().map((it) => toJson(it)) };
    } catch (/** @type {any} */ error) {
      if (!request.trial) fs.writeSync(2, describeError(error));
      const raised =
        error instanceof Stop || isTimeout(error) ? "" : String(error?.name ?? "Error");
      return { raised, boards: boards().map((it) => toJson(it)) };
    } finally {
      [math.random, isSilent] = [random, false];
    }
  }
}

/** Gives up on a promise that waits for a page. */
function settle() {
  return new Promise((resolve) => setTimeout(resolve, 200).unref());
}

/** @param {number} seed */
function seeded(seed) {
  let state = (seed + 1) * 2654435761;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Without our own frames, which mean nothing to the bot's author. @param {any} error */
function describeError(error) {
  const lines = String(error?.stack ?? error).split("\n");
  return (
    lines.filter((it) => !/^\s+at .*(?:node:|\[eval\]|evalmachine)/.test(it)).join("\n") + "\n"
  );
}

/** @param {string} message @returns {never} */
function fail(message) {
  fs.writeSync(2, message + "\n");
  process.exit(1);
}

async function main() {
  const [file, chosen] = process.argv.slice(1);
  const answer = process.stdout.write.bind(process.stdout);
  // Nothing that the bot or its modules print may reach the referee's pipe.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.on("unhandledRejection", () => {});
  if (!fs.existsSync(file)) fail(`there is no file ${file}`);
  const host = new Host(
    await load(path.resolve(file)).catch((error) => fail(describeError(error))),
  );
  const contents = host.contents(chosen);
  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    answer(
      JSON.stringify(line.startsWith("{") ? await host.call(JSON.parse(line)) : contents) + "\n",
    );
  }
  process.exit(0);
}

main();
