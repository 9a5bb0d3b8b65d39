/**
 * Each runtime beside the same `evaluate` on the bare Functions Framework, with two cores.
 * Usage, after `npm run build` and `npm run toolchain`:
 *   npx tsx bench/reward-service.ts [node|python] [trivial|cpu|waiting|hanging|memory]... [--small]
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { markedFailure } from '../lib/spec/rewards';
import { defaultConcurrency, runtimeEnvironment, SERVICE_DEFAULTS } from '../lib/spec/service';
import { startFunction, type RunningFunction } from '../test/local-cloud/function-host';
import { burst, usageOf } from './reward-service/load';
import {
  bare,
  CPU_MS,
  HANG_EVERY,
  ours,
  WAIT_MS,
  type Language,
  type Scorer,
} from './reward-service/scorers';

const CPU = 2;
const CONCURRENCY = defaultConcurrency(CPU);
const ROUNDS = 3;
const args = process.argv.slice(2);
const BURST = args.includes('--small') ? 2048 : 8192;
const folder = mkdtempSync(join(tmpdir(), 'rlft-bench-'));

function report(name: string, figures: string, target: string, met: boolean): void {
  console.log(`${name}\n  ${figures}\n  target: ${target}: ${met ? 'met' : 'MISSED'}`);
  if (!met) process.exitCode = 1;
}

function serviceOf(language: Language, scorer: Scorer, settings: object = {}) {
  const environment = runtimeEnvironment({
    ...SERVICE_DEFAULTS,
    cpu: CPU,
    concurrency: CONCURRENCY,
    ...settings,
  });
  return { ...ours(language, scorer, folder), environment };
}

async function measure(server: RunningFunction, requests: number, connections: number) {
  const before = usageOf(server.pid).cpuSeconds;
  const { perSecond, replies } = await burst(server.url, requests, connections);
  const wrong = replies.findIndex(({ reward }, n) => reward !== n / 10000);
  if (wrong >= 0) throw new Error(`Request ${wrong} got ${JSON.stringify(replies[wrong])}.`);
  return { perSecond, cpuMs: ((usageOf(server.pid).cpuSeconds - before) * 1000) / requests };
}

/** Warms both up, then takes turns, and gives the median round of each. */
async function compare(language: Language, scorer: Scorer, requests: number, concurrency = CONCURRENCY) {
  const servers = [
    await startFunction(serviceOf(language, scorer, { concurrency })),
    await startFunction({ ...bare(language, scorer), environment: {} }),
  ];
  const rounds = servers.map(() => [] as Awaited<ReturnType<typeof measure>>[]);
  for (const server of servers) await measure(server, requests / 4, concurrency);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [n, server] of servers.entries())
      rounds[n]!.push(await measure(server, requests, concurrency));
  }
  await Promise.all(servers.map((server) => server.stop()));
  const [own, plain] = rounds.map((all) => all.sort((a, b) => a.perSecond - b.perSecond)[ROUNDS >> 1]!);
  const text = (one: typeof own): string =>
    `${one!.perSecond.toFixed(0)}/s (${one!.cpuMs.toFixed(2)} ms of CPU a call)`;
  const ratio = own!.perSecond / plain!.perSecond;
  return {
    ratio,
    perSecond: own!.perSecond,
    figures: `${text(own)}, bare ${text(plain)}: ${ratio.toFixed(2)} times`,
  };
}

const CASES: Record<string, (language: Language) => Promise<void>> = {
  async trivial(language) {
    const { ratio, figures } = await compare(language, 'trivial', BURST);
    report(`${language}, trivial`, figures, '0.8 times bare', ratio >= 0.8);
  },

  async cpu(language) {
    const { ratio, figures } = await compare(language, 'cpu', BURST / 8);
    report(`${language}, ${CPU_MS} ms of CPU`, figures, '1.5 times bare', ratio >= 1.5);
  },

  async waiting(language) {
    const concurrency = 32;
    const { perSecond, figures } = await compare(language, 'waiting', BURST / 8, concurrency);
    const share = perSecond / ((concurrency * 1000) / WAIT_MS);
    const name = `${language}, ${WAIT_MS} ms of waiting, concurrency ${concurrency}`;
    report(name, `${figures}; ${share.toFixed(2)} of the ideal`, '0.8 of the ideal', share >= 0.8);
  },

  // The bare framework is left out: in Node its first hang is its last answer, and in Python its eighth.
  async hanging(language) {
    const server = await startFunction(serviceOf(language, 'hanging', { timeoutSeconds: 0.25 }));
    const { replies, perSecond } = await burst(server.url, BURST, CONCURRENCY);
    await server.stop();
    const hangs = (n: number): boolean => n % HANG_EVERY === HANG_EVERY / 2;
    const charged = replies.filter(
      (reply, n) => hangs(n) && markedFailure(reply.user_requested_aux_info),
    ).length;
    const right = replies.filter(({ reward }, n) => !hangs(n) && reward === n / 10000).length;
    const figures = `of ${BURST}, ${charged} hung and got failureReward, and ${right} got the right reward; ${perSecond.toFixed(0)}/s`;
    const target = 'every request answered, every other reward right';
    report(`${language}, 1% never return, timeout 0.25 s`, figures, target, charged + right === BURST);
  },

  async memory(language) {
    const service = serviceOf(language, 'trivial');
    const began = performance.now();
    const server = await startFunction(service);
    await burst(server.url, 1, 1);
    const first = (performance.now() - began) / 1000;
    report(`${language}, start`, `first answer after ${first.toFixed(2)} s`, '1.5 s', first <= 1.5);
    const mib: number[] = [];
    while (mib.length < 10) {
      await measure(server, BURST, CONCURRENCY);
      mib.push(usageOf(server.pid).mib);
    }
    await server.stop();
    const growth = Math.max(...mib.slice(5)) / Math.max(...mib.slice(0, 5));
    const figures = `${mib.map((size) => size.toFixed(0)).join(', ')} MiB in all processes: ${growth.toFixed(2)} times`;
    report(
      `${language}, ten bursts`,
      figures,
      'the last five peak within 1.1 times the first five',
      growth <= 1.1,
    );
  },
};

function chosen<T extends string>(names: T[]): T[] {
  return names.some((name) => args.includes(name)) ? names.filter((name) => args.includes(name)) : names;
}

async function main(): Promise<void> {
  for (const language of chosen<Language>(['node', 'python'])) {
    for (const name of chosen(Object.keys(CASES))) await CASES[name]!(language);
  }
}

// Exiting also ends any server that is still running.
process.on('SIGINT', () => process.exit(130)).on('exit', () => rmSync(folder, { recursive: true }));
main().catch((error) => {
  console.error(error);
  process.exit(1);
});
