/** The rewards under test, in both languages. Each gives back the number in the response, as a check. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageNode, packagePython } from '../../lib/assets';
import { zipFiles } from '../../lib/assets/zip';
import { DEFAULT_RUNTIMES, ENTRY_POINT } from '../../lib/spec/service';
import type { FunctionSource } from '../../test/local-cloud/function-host';

export type Language = 'node' | 'python';
export type Scorer = 'trivial' | 'cpu' | 'waiting' | 'hanging';
type Code = Omit<FunctionSource, 'environment'>;

export const CPU_MS = 5;
export const WAIT_MS = 50;
export const HANG_EVERY = 100;

// CPU time, not wall time, so that sharing a core or an interpreter lock cannot shorten the work.
const WORK: Record<Language, Record<Scorer, string>> = {
  node: {
    trivial: '',
    cpu: `const start = process.cpuUsage();
  for (let used = 0; used < ${CPU_MS * 1000}; ) {
    const { user, system } = process.cpuUsage(start);
    used = user + system;
  }`,
    waiting: `await new Promise((resolve) => setTimeout(resolve, ${WAIT_MS}));`,
    hanging: `while (n % ${HANG_EVERY} === ${HANG_EVERY / 2});`,
  },
  python: {
    trivial: '',
    cpu: `end = time.thread_time() + ${CPU_MS / 1000}\n    while time.thread_time() < end: pass`,
    waiting: `time.sleep(${WAIT_MS / 1000})`,
    hanging: `while n % ${HANG_EVERY} == ${HANG_EVERY / 2}: pass`,
  },
};

function source(language: Language, scorer: Scorer): string {
  return language === 'node'
    ? `export ${scorer === 'waiting' ? 'async ' : ''}function evaluate(example, response) {
  const n = parseInt(response.parts[0].text);
  ${WORK.node[scorer]}
  return n / 10000;
}\n`
    : `import time
def evaluate(example, response):
    n = int(response["parts"][0]["text"].split(" ", 1)[0])
    ${WORK.python[scorer]}
    return n / 10000\n`;
}

export function ours(language: Language, scorer: Scorer, folder: string): Code {
  mkdirSync(folder, { recursive: true });
  const file = join(folder, language === 'node' ? 'reward.mjs' : 'reward.py');
  writeFileSync(file, source(language, scorer));
  const { zip, runtime, entryPoint } = language === 'node' ? packageNode(file) : packagePython(file);
  return { archive: Buffer.from(zip), runtime, entryPoint };
}

const BARE_NODE = `export async function ${ENTRY_POINT}(req, res) {
  res.json({ reward: await evaluate(req.body.example, req.body.response) });
}`;
const BARE_PYTHON = `def ${ENTRY_POINT}(request):
    body = request.get_json()
    return {"reward": evaluate(body["example"], body["response"])}`;

/** The same `evaluate`, called straight from the framework. */
export function bare(language: Language, scorer: Scorer): Code {
  const files =
    language === 'node'
      ? { 'package.json': '{"main":"index.mjs"}', 'index.mjs': source(language, scorer) + BARE_NODE }
      : { 'main.py': source(language, scorer) + BARE_PYTHON };
  const zip = zipFiles(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  return { archive: Buffer.from(zip), runtime: DEFAULT_RUNTIMES[language], entryPoint: ENTRY_POINT };
}
