// Preloaded into the CLI. Counts the calls that change the disk, and acts just before one of them:
// TRIP_AT=n kills the process at the nth, and TRIP_ANNOUNCE tells the parent of the first.
const fs = require('node:fs');

let calls = 0;
for (const name of [
  'renameSync',
  'symlinkSync',
  'unlinkSync',
  'rmSync',
  'rmdirSync',
  'appendFileSync',
  'writeFileSync',
]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (++calls === Number(process.env.TRIP_AT)) process.kill(process.pid, 'SIGKILL');
    if (calls === 1 && process.env.TRIP_ANNOUNCE) fs.writeSync(3, '!');
    return real(...args);
  };
}
