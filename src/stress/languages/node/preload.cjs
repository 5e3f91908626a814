// Makes a job's copy of a script load modules as the original would. Node.js runs a copy because a
// script may open files next to itself, and must not overwrite the user's files.
//
// The build prepends two constants: `SOURCE`, the path of the original, and `COPY_NAME`.

const { createRequire, isBuiltin, registerHooks } = require('node:module');
const { fileURLToPath, pathToFileURL } = require('node:url');
const fs = require('node:fs');
const path = require('node:path');

const isBuild = process.env.ONEMOVE_BUILD === '1';
// Workers and child processes inherit the path of the copy, and load this file too.
const copy = isBuild ? SOURCE : (process.env.ONEMOVE_COPY ??= path.resolve(COPY_NAME));
process.env.NODE_OPTIONS = `--require ${JSON.stringify(__filename)}`;
const [sourceURL, copyURL] = [SOURCE, copy].map(file => pathToFileURL(file).href);
const isTypeScript = url => /^file:.*\.[cm]?ts$/i.test(url);

// `process.exit` drops the pending writes to a pipe, although not to a file, which a judge uses.
for (const name of ['stdout', 'stderr']) {
    const { get } = Object.getOwnPropertyDescriptor(process, name);
    const getBlockingStream = () => {
        const stream = get.call(process);
        stream._handle?.setBlocking?.(true);
        return stream;
    };
    Object.defineProperty(process, name, { get: getBlockingStream });
}

// Returns the specifier of the file that `tsc` would select: `lib.ts` for `./lib` or `./lib.js`.
function findTypeScriptModule(specifier, parentURL) {
    if (!/^(\/|\.\.?(\/|$))/.test(specifier) || !isTypeScript(parentURL)) return;
    const names = [specifier.replace(/\.([cm]?)js$/, '.$1ts'), specifier + '.ts', specifier + '/index.ts'];
    const isFile = name => fs.statSync(new URL(name, parentURL), { throwIfNoEntry: false })?.isFile();
    return names.find(name => name.endsWith('ts') && isFile(name));
}

// Resolves a module relative to the original, including a path derived from `__dirname`. The
// original itself resolves to the copy, so that it is not evaluated twice.
function resolve(specifier, context, resolveNext) {
    if (isBuiltin(specifier)) return resolveNext(specifier, context);
    const isRequire = context.conditions.includes('require');
    const toSpecifier = file => (isRequire ? file : pathToFileURL(file).href);
    const parentURL = context.parentURL === copyURL ? sourceURL : context.parentURL;
    const file = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
    if (file.startsWith(__dirname) && !fs.existsSync(file)) {
        specifier = toSpecifier(path.resolve(SOURCE, path.relative(copy, file)));
    }
    specifier = findTypeScriptModule(specifier, parentURL) ?? specifier;
    // The resolver of `require` ignores `parentURL`.
    if (isRequire && parentURL !== context.parentURL) specifier = createRequire(SOURCE).resolve(specifier);
    const result = resolveNext(specifier, { ...context, parentURL });
    return result.url === sourceURL ? resolveNext(toSpecifier(copy), context) : result;
}

// Loads the JavaScript that the build has generated for a TypeScript file. Its syntax decides
// whether it is an ES module, whatever the `package.json` says.
function load(url, context, loadNext) {
    if (!isTypeScript(url)) return loadNext(url, context);
    const file = url === copyURL ? SOURCE : fileURLToPath(url);
    const relativePath = file.slice(path.parse(file).root.length).replace(/ts$/i, 'js');
    const output = path.join(__dirname, 'javascript', relativePath);
    const source = fs.existsSync(output) ? fs.readFileSync(output, 'utf8') : stripTypes(file, output);
    // In a package of type `module`, Node.js cannot import CommonJS, so prefer an ES module.
    const isImported = url !== copyURL && !context.conditions.includes('require');
    if (isValidCommonJS(source) && (!isImported || /\bexports\b/.test(source))) {
        return { format: 'commonjs', source, shortCircuit: true };
    }
    const moduleSource = source.replace(/require\.main\s*===?\s*module\b/g, 'import.meta.main');
    return { format: 'module', source: moduleSource, shortCircuit: true };
}

function isValidCommonJS(source) {
    try {
        require('node:vm').compileFunction(source.replace(/^#!/, '//'));
        return true;
    } catch {
        return false;
    }
}

// The build saves the result in `output`, because loading the type stripper would slow every run.
function stripTypes(file, output) {
    let source;
    try {
        source = require('node:module').stripTypeScriptTypes(fs.readFileSync(file, 'utf8'));
    } catch (error) {
        error.stack = error.stack.replace(/^(?=:\d)/, () => file);
        throw error;
    }
    if (isBuild) {
        fs.mkdirSync(path.dirname(output), { recursive: true });
        fs.writeFileSync(output, source);
    }
    return source;
}

registerHooks({ resolve, load });

// Judges compile TypeScript to CommonJS, so its names are defined even in an ES module.
if (isTypeScript(sourceURL)) {
    const names = { require: createRequire(copy), module: { exports: {} } };
    Object.assign(globalThis, names, { __filename: copy, __dirname: path.dirname(copy) });
}
