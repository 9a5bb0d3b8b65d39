import { Writable } from 'node:stream';
import { run } from '../../lib/cli/program';

/** Runs `rlft` in this process. For a local cloud, pass its `env`. */
export async function rlft(args: string[], env: NodeJS.ProcessEnv = {}, { isTTY = false } = {}) {
  const printed = { stdout: '', stderr: '' };
  const capture = (name: keyof typeof printed) => {
    const write = (chunk: Buffer, _encoding: string, done: () => void) => {
      printed[name] += chunk;
      done();
    };
    return Object.assign(new Writable({ write }), { isTTY });
  };
  const io = {
    stdout: capture('stdout'),
    stderr: capture('stderr'),
    env: { ...process.env, ...env },
    exitCode: 0,
  };
  const code = await run(args, io);
  return { code, ...printed };
}
