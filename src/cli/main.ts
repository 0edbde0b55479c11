#!/usr/bin/env node
import { runProgram } from './program.ts';

void runProgram(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
