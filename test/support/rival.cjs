// Preloaded into the CLI. Plays a client that rewrites RIVAL_FILE right after each of our first reads of it.
const fs = require('node:fs');

const { readFileSync } = fs;
let writes = 0;
fs.readFileSync = (path, ...rest) => {
  const content = readFileSync(path, ...rest);
  if (path === process.env.RIVAL_FILE && writes < 6) fs.writeFileSync(path, `rival${++writes} = true\n${content}`);
  return content;
};
