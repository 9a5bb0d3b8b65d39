import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageNode, packagePython, type RewardArchive } from '../../lib/assets';
import { runtimeEnvironment } from '../../lib/spec/service';
import { startFunction, type RunningFunction } from '../local-cloud/function-host';

export const FAILURE_REWARD = -0.75;

export const scripted = {
  node: () => packageNode(join(__dirname, 'fixtures', 'scripted.ts')),
  python: () => packagePython(join(__dirname, 'fixtures', 'scripted.py')),
};

export function deploy(archive: RewardArchive, settings = {}, variables = {}): Promise<RunningFunction> {
  const defaults = { cpu: 1, concurrency: 6, timeoutSeconds: 1, failureReward: FAILURE_REWARD };
  const environment = { ...runtimeEnvironment({ ...defaults, ...settings }), ...variables };
  return startFunction({ ...archive, archive: Buffer.from(archive.zip), environment });
}

/** A request that makes the scripted reward do something. */
export function ask(references: Record<string, string>, text = 'an answer'): Record<string, unknown> {
  return { example: { contents: [], references }, response: { role: 'model', parts: [{ text }] } };
}

export interface Reply {
  readonly status: number;
  readonly reward?: number;
  readonly info?: string;
  readonly error?: string;
}

/** On a connection of its own, since an idle one holds up gunicorn's shutdown. */
export function post(url: string, body: unknown, method = 'POST', type = 'application/json'): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const headers = type ? { 'content-type': type } : {};
    request(url, { method, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const json = response.headers['content-type']?.includes('json') ? JSON.parse(text) : { error: text };
      const { user_requested_aux_info: info, ...rest } = json;
      resolve({ status: response.statusCode!, info, ...rest });
    })
      .on('error', reject)
      .end(typeof body === 'string' ? body : JSON.stringify(body));
  });
}

export async function eventually<T>(look: () => T): Promise<NonNullable<T>> {
  for (const end = Date.now() + 20_000; Date.now() < end; await sleep(10)) {
    const found = look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}

/** The process id that the scripted reward writes to a file. */
export function pidIn(file: string): Promise<number> {
  return eventually(() => (existsSync(file) ? parseInt(readFileSync(file, 'utf8')) : 0));
}

/** A zombie counts as ended, since a container may have nothing that reaps it. */
export function hasEnded(pid: number): boolean {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' });
  if (error) throw error;
  return /^\s*(Z|$)/.test(stdout);
}
