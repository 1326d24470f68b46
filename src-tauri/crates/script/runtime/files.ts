// `fs`. The worker's parent resolves and confines every path.

let directory = core.setting.directory as string;

function ask<T>(operation: string, path: string, more?: object): Promise<T> {
  if (typeof path !== "string") return Promise.reject(new TypeError(`The path must be a string, but is ${typeof path}.`));
  return core.call("fs", { directory, path, operation: { [operation]: { ...more } } });
}

/** A call whose answer scripts have no use for. */
const order = (operation: string, path: string, more?: object) => ask(operation, path, more).then(() => {});

/** Node.js takes an encoding where these take options, and people write it from habit. */
const optionsOf = (given: unknown) => (typeof given === "object" && given !== null ? given : {});

const ls: typeof fs.ls = async (folder = ".", options) => {
  const listing = await ask<Listing>("ls", folder, optionsOf(options));
  // Scripts take it for an array, and a `length` that is undefined would pass for an empty folder.
  const { entries } = listing;
  const inPlace = { sort: { value: entries.sort.bind(entries) }, reverse: { value: entries.reverse.bind(entries) } };
  return Object.defineProperties(Object.setPrototypeOf(listing, entries), inPlace);
};

/** What scripts call from habit, and what stands in its place. */
const IN_NODE = {
  readText: ["readFile", "readFileSync"],
  writeText: ["writeFile", "writeFileSync", "appendFile"],
  readdir: ["readdirSync"],
  exists: ["existsSync"],
  mkdir: ["mkdirSync"],
  rm: ["unlink"],
  mv: ["rename"],
  cp: ["copyFile"],
};
const hints = {};
for (const [own, names] of Object.entries(IN_NODE)) {
  for (const name of names) {
    const value = () => {
      throw new TypeError(`fs.${name} belongs to Node.js. Use await fs.${own}, and see await help("fs").`);
    };
    Object.defineProperty(hints, name, { value });
  }
}

const functions: typeof fs = {
  pwd: () => directory,
  cd: async (path) => (directory = await ask("cd", path)),
  ls,
  async readdir(folder) {
    const { entries } = await ls(folder);
    return entries.map(({ name }) => name);
  },
  async stat(path) {
    const stat = await ask<FileStat>("stat", path);
    const kind = { isFile: () => stat.type === "file", isDirectory: () => stat.type === "directory" };
    return Object.setPrototypeOf(stat, kind);
  },
  exists: (path) => ask("exists", path),
  mkdir: (path, options) => order("mkdir", path, optionsOf(options)),
  rm: (path, options) => order("rm", path, optionsOf(options)),
  readText: (path, options) => ask("readText", path, optionsOf(options)),
  async writeText(path, content) {
    if (typeof content !== "string") throw new TypeError("writeText takes a string. Use writeJson for other values.");
    await order("writeText", path, { content });
  },
  async readJson(path) {
    // Made before the wait, so that it has the caller's line.
    const invalid = new SyntaxError();
    const text = await ask<string>("readText", path);
    try {
      return JSON.parse(text);
    } catch (error) {
      throw Object.assign(invalid, { message: `\`${path}\` is not JSON: ${(error as Error).message}` });
    }
  },
  async writeJson(path, value, options) {
    const content = core.toJson(value, options?.pretty ? 2 : undefined);
    if (content === undefined) throw new TypeError(`writeJson cannot write ${typeof value}.`);
    await order("writeText", path, { content });
  },
  mv: (path, destination, options) => order("mv", path, { ...optionsOf(options), destination }),
  cp: (path, destination, options) => order("cp", path, { ...optionsOf(options), destination }),
};

export default { fs: Object.setPrototypeOf(functions, hints) };
