/** The bundled program as a real process, with real sockets, signals and credentials. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { bundledFile } from '../../lib/assets/package-file';
import { DEPLOYER, LocalCloud, TOKEN } from '../local-cloud';
import { tempFolder } from '../support/files';
import { CREATE, DATA, examples, fresh, type Config } from './world';

const ROBOT = 'deployer1@demo-project.iam.gserviceaccount.com';
let cloud: LocalCloud;

beforeEach(async () => {
  cloud = await LocalCloud.start();
  cloud.setup.prepare();
  cloud.storage.put(DATA, examples('one'));
});
afterEach(() => cloud.stop());

async function start(command: string, config: Config = {}, env: NodeJS.ProcessEnv = {}) {
  const input = gzipSync(JSON.stringify(await fresh().stack.input(config))).toString('base64');
  const child = spawn(process.execPath, [bundledFile('lifecycle.cjs'), command], {
    env: {
      ...cloud.env,
      RLFT_TIME_SCALE: '0.002',
      RLFT_INPUT_0: input.slice(0, 99),
      RLFT_INPUT_1: input.slice(99),
      ...env,
    },
  });
  const done = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
    ([[code], out, err]) => ({ code, output: out + err }),
  );
  return { child, done };
}

const run = async (...args: Parameters<typeof start>) => (await start(...args)).done;

function allowImpersonation() {
  cloud.iam.addAccount(ROBOT);
  cloud.iam.grant(`accounts/${ROBOT}`, 'roles/iam.serviceAccountTokenCreator', `user:${DEPLOYER}`);
}

describe.each(['SIGINT', 'SIGKILL'] as const)('%s', (signal) => {
  test.each([false, true])(
    'at each call of a launch (after its effect: %s): the next launch ends with one job',
    async (afterEffect) => {
      cloud.tuning.pageSize = 100;
      for (let skip = 0; ; skip++) {
        const config = { construct: `Job${skip}`, batchSize: skip + 1 };
        const { child, done } = await start('launch', config);
        cloud.faults.add({
          on: /./,
          skip,
          afterEffect,
          answer: 'drop',
          run: () => (child.kill(signal), done),
        });
        if ((await done).code === 0) break;
        expect(child.signalCode).toBe(signal);

        expect((await run('launch', config)).code).toBe(0);
        expect(cloud.tuning.unfinished).toHaveLength(skip + 1);
        expect(cloud.tuning.jobs).toHaveLength(skip + 1);
      }
      expect(cloud.tuning.jobs.length).toBeGreaterThan(5);
    },
    120_000,
  );
});

test('an interrupted wait leaves the job running', async () => {
  await run('launch');
  const { child, done } = await start('wait');
  cloud.faults.add({ on: /tuningJobs\/\d+$/, run: () => child.kill('SIGINT') });

  await done;

  expect(cloud.tuning.jobs).toMatchObject([{ state: 'JOB_STATE_RUNNING' }]);
});

test('impersonation: every call is the other account, and a token that expires in a wait is replaced', async () => {
  allowImpersonation();
  const config = { connection: { impersonateServiceAccount: ROBOT } };
  await run('launch', config);
  const expire = () =>
    [...cloud.tokens.keys()]
      .filter((token) => token !== TOKEN)
      .forEach((token) => cloud.tokens.delete(token));
  cloud.faults.add({ on: /tuningJobs\/\d+$/, run: expire });
  cloud.faults.add({
    on: /tuningJobs\/\d+$/,
    skip: 2,
    run: () => cloud.tuning.succeed(cloud.tuning.jobs[0].name),
  });

  const { code, output } = await run('wait', config);

  const calls = cloud.calls.filter(({ path }) => !path.startsWith('/iamcredentials'));
  expect(code).toBe(0);
  expect(calls.filter(({ status }) => status === 401)).toHaveLength(1);
  expect(new Set(calls.filter(({ status }) => status !== 401).map(({ caller }) => caller))).toEqual(
    new Set([ROBOT]),
  );
  expect(output).not.toMatch(/local-cloud-\w+-token/);
});

test('a permission error names the impersonated account, and no token', async () => {
  allowImpersonation();
  cloud.denied.add('aiplatform.tuningJobs.create');

  const { code, output } = await run('launch', {}, { GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: ROBOT });

  expect(code).toBe(1);
  expect(output).toContain(`[train/Job] Google refused the job`);
  expect(output).toContain(`Grant roles/aiplatform.user on project demo-project to ${ROBOT}`);
  expect(output).not.toMatch(/local-cloud-\w+-token/);
});

test('GOOGLE_CREDENTIALS is used when there is no token, and a quota project is sent', async () => {
  cloud.route('POST', '/sts/token', { anonymous: true }, () => ({
    access_token: cloud.iam.tokenFor(ROBOT),
    expires_in: 3600,
  }));
  const credentials = {
    type: 'external_account',
    audience: '//iam.googleapis.com/pool',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${cloud.url}/sts/token`,
    credential_source: { file: join(tempFolder({ jwt: 'subject' }), 'jwt') },
  };
  const connection = { billingProject: 'payer', userProjectOverride: true };

  const { code } = await run(
    'launch',
    { connection },
    { GOOGLE_OAUTH_ACCESS_TOKEN: '', GOOGLE_CREDENTIALS: JSON.stringify(credentials) },
  );

  expect(code).toBe(0);
  expect(cloud.calls.find(({ method, path }) => CREATE.test(`${method} ${path}`))).toMatchObject({
    caller: ROBOT,
    headers: { 'x-goog-user-project': 'payer' },
  });
  expect(cloud.refusedHosts).toEqual([]);
});

test('broken credentials are named, never quoted', async () => {
  const { code, output } = await run(
    'launch',
    {},
    { GOOGLE_OAUTH_ACCESS_TOKEN: '', GOOGLE_CREDENTIALS: '{"private_key": "hunter2' },
  );

  expect(code).toBe(1);
  expect(output).toMatch(/Cannot use GOOGLE_CREDENTIALS/);
  expect(output).not.toContain('hunter2');
});

test('calls go through HTTPS_PROXY', async () => {
  const { port } = new URL(cloud.url);
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url!);
    const upstream = connect(Number(port), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .on('error', () => {})
      .pipe(upstream.on('error', () => {}))
      .pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

  const { code } = await run(
    'launch',
    {},
    { HTTPS_PROXY: url, https_proxy: url, NO_PROXY: '', no_proxy: '' },
  );
  proxy.close();

  expect(code).toBe(0);
  expect(new Set(tunnels)).toEqual(new Set([`127.0.0.1:${port}`]));
  expect(cloud.tuning.jobs).toHaveLength(1);
});
