#!/usr/bin/env node
import { run } from './program';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const { stdout, stderr, env } = process;
void run(process.argv.slice(2), { stdout, stderr, env, exitCode: 0 }).then(
  (code) => (process.exitCode = code),
);
