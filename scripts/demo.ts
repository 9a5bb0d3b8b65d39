/** `npm start`: the Countdown example from synth to destroy, against the local cloud. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { madeUpResponses, puzzles } from '../examples/countdown/generate';
import { table } from '../lib/cli/table';
import { LocalCloud } from '../test/local-cloud';
import { commandEnvironment } from '../test/local-cloud/environment';
import { findToolchain, WHAT_TO_INSTALL } from '../test/local-cloud/toolchain';

const root = join(__dirname, '..');
const node = process.execPath;
const tsx = pathToFileURL(require.resolve('tsx')).href;

// A folder of its own, so that the state of a real deploy of the example is never touched.
const folder = mkdtempSync(join(tmpdir(), 'rlft-demo-'));

function heading(text: string): void {
  console.log(`\n== ${text}\n`);
}

/** Runs a program, and prints the part of each line that `show` matches. */
async function run(command: string, args: string[], env: NodeJS.ProcessEnv, show = /.*/): Promise<void> {
  const child = spawn(command, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  let shown = 0;
  const read = (chunk: Buffer): void => {
    const lines = (output += chunk).split('\n').slice(0, -1);
    for (const match of lines.slice(shown).map((line) => show.exec(line)))
      if (match) console.log(match[1] ?? match[0]);
    shown = lines.length;
  };
  child.stdout.on('data', read);
  child.stderr.on('data', read);
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${args.join(' ')} failed:\n${output.slice(-4000)}`);
}

const rlft = (args: string[], env: NodeJS.ProcessEnv) =>
  run(node, [join(root, 'dist/cli/main.js'), ...args], env);

async function reviewAndScore(env: NodeJS.ProcessEnv): Promise<void> {
  heading('rlft review: what a deploy of examples/countdown will do');
  await run(node, ['--import', tsx, 'examples/countdown/main.ts'], env);
  await rlft(['review'], env);

  heading("rlft score: the reward on responses that the example's generator made up (no model wrote them)");
  writeFileSync(join(folder, 'responses.jsonl'), madeUpResponses(puzzles().train));
  await rlft(['score', '--responses', 'responses.jsonl'], env);
}

async function deployAndDestroy(cloud: LocalCloud, env: NodeJS.ProcessEnv): Promise<void> {
  const progress = /(?:\(local-exec\): (?!Executing)|(?=(?:Apply|Destroy) complete))(.*)/;
  const cdktf = (verb: string) =>
    run(
      'cdktf',
      [verb, '--skip-synth', '--skip-provider-lock', '--auto-approve', '--no-color'],
      env,
      progress,
    );

  heading(
    'cdktf deploy: real Terraform and Google provider against a local stand-in, which shortens every wait',
  );
  await cdktf('deploy');

  heading('The job');
  await rlft(['jobs'], env);

  heading('What the deployed reward service returned over HTTP');
  const calls = cloud.run.invocations.map(({ request, status, reply }) => [
    request.example.contents[0].parts[0].text,
    request.response.parts[0].text,
    `${status} ${reply}`,
  ]);
  console.log(table([['PROMPT', 'RESPONSE', 'ANSWER'], ...calls]));

  heading('cdktf destroy');
  await cdktf('destroy');
  console.log(
    '\nThe cloud was a stand-in on this machine. Nothing was trained, and nothing was sent to Google.',
  );
}

function showRequest(): void {
  heading('The request that a deploy would send');
  const { resource } = JSON.parse(
    readFileSync(join(folder, 'cdktf.out/stacks/countdown/cdk.tf.json'), 'utf8'),
  );
  const steps = Object.values<{ triggers_replace?: { request?: object } }>(resource.terraform_data);
  console.log(
    JSON.stringify(
      steps.find((step) => step.triggers_replace?.request)?.triggers_replace?.request,
      undefined,
      2,
    ),
  );
  console.log(`\nNothing was deployed. ${WHAT_TO_INSTALL.terraform}`);
}

async function main(): Promise<void> {
  for (const name of ['package.json', 'cdktf.json', 'examples/countdown'])
    cpSync(join(root, name), join(folder, name), { recursive: true });
  for (const name of ['node_modules', 'dist']) symlinkSync(join(root, name), join(folder, name), 'junction');
  const cloud = await LocalCloud.start();
  try {
    await run(node, ['--import', tsx, join(root, 'scripts/toolchain.ts'), '--terraform-only'], process.env);
    const env = commandEnvironment(cloud.env);
    await reviewAndScore(env);
    const { terraform, mirror } = findToolchain();
    if (terraform && mirror) await deployAndDestroy(cloud, env);
    else showRequest();
  } finally {
    await cloud.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
