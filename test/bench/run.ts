/** `npm run bench [-- NAME]`. Each benchmark is the file of that name, and reads the arguments after it. */
export {};

const NAMES = ['peers', 'features', 'soak', 'history', 'bridges', 'routing', 'guards', 'editor', 'dialects'];
const [name = 'peers'] = process.argv.splice(2, 1);
if (!NAMES.includes(name)) throw new Error(`The benchmarks are ${NAMES.join(', ')}.`);
await import(`./${name}.ts`);
