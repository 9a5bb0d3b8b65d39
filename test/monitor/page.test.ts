import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { tempFolder } from '../support/files';
import { jsonl } from '../support/manifest';
import { describeWith } from '../support/skip';
import { CHROMIUM, INSTALL_CHROMIUM, launchBrowser } from './browser';
import { useCloud } from './cloud';
import { addMadeUpJob, compositeSpec, largestSpec, REWARDS } from './made-up';

describeWith(!!CHROMIUM, INSTALL_CHROMIUM)('the report in Chromium', () => {
  const local = useCloud();
  let browser: Browser;
  let page: Page;
  let problems: string[];
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser.close());
  afterEach(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });

  /** Opens the jobs' report. Any error, dialog or request of the page fails the test. */
  async function open(jobs: { name: string }[], options: BrowserContextOptions = {}): Promise<void> {
    const file = join(tempFolder(), 'report.html');
    await local.rlft(['report', ...jobs.map(({ name }) => name), '--output', file]);
    const url = pathToFileURL(file).href;
    problems = [];
    page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => problems.push(message.text()));
    page.on('request', (request) => request.url() !== url && problems.push(request.url()));
    await page.goto(url);
    await page.waitForSelector('canvas');
  }

  const texts = (selector: string) => page.locator(selector).allTextContents();
  const overfitted = (more = {}) =>
    addMadeUpJob(local.cloud, {
      spread: 0,
      levels: { '/eval_mean_reward': (t) => 0.5 - Math.abs(t - 0.5) },
      checkpoints: [20, 60, 120],
      ...more,
    });

  /** How many pixels of the first chart have the colour of a CSS variable, give or take blending. */
  const pixelsOf = (variable: string) =>
    page.evaluate<number>(`(() => {
      const hex = getComputedStyle(document.documentElement).getPropertyValue('${variable}').trim();
      const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      const canvas = document.querySelector('canvas');
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 80 && wanted.every((value, index) => Math.abs(data[at + index] - value) < 8)) count++;
      }
      return count;
    })()`);

  test('draws train, eval and the best checkpoint in one chart, in either theme', async () => {
    await open([overfitted()]);
    expect(await texts('figure >> nth=0 >> .u-value')).toEqual(['latest', '0.580', '0.000']);
    expect(await texts('.finding strong')).toEqual(['Train against eval.']);
    const backgrounds = new Set();
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      await page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
      for (const variable of ['--series-0', '--series-1', '--good'])
        expect(await pixelsOf(variable)).toBeGreaterThan(50);
      backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    }
    expect(backgrounds.size).toBe(2);

    await page.locator('.u-over').first().hover();
    await page.waitForFunction(`document.querySelector('.u-value').textContent === '60'`);
    expect(await texts('figure >> nth=0 >> .u-value')).toEqual(['60', '0.406', '0.500']);
  });

  test('groups fold, and the filter and the category narrow the charts', async () => {
    await open([overfitted()]);
    expect(await texts('.group .name')).toEqual([
      'Reward',
      'Batch composition',
      'Generation length',
      'Reward latency',
      'Sampling latency',
      'correct',
      'format',
      'brevity',
    ]);
    await page.click('#fold');
    expect(await texts('figure:visible')).toEqual([]);
    await page.click('.group summary:has-text("format")');
    await page.waitForSelector('.group[open] canvas');
    expect(await texts('figure:visible')).toHaveLength(4);

    await page.fill('#filter', 'RPC_error');
    expect(await texts('.group:visible .name')).toEqual(['correct', 'brevity']);
    expect(await texts('figure:visible strong')).toEqual(['RPC errors', 'RPC errors']);
    await page.selectOption('#category', 'length');
    expect(await page.isVisible('#no-match')).toBe(true);
    await page.fill('#filter', '');
    expect(await texts('figure:visible strong')).toEqual(['Generation length', 'Thinking length']);
  });

  test('the checkpoints sort, take more columns, and give their URL', async () => {
    const job = overfitted();
    await open([job], { permissions: ['clipboard-read', 'clipboard-write'] });
    const column = (n: number) => texts(`#checkpoint-table td:nth-child(${n})`);
    expect(await column(1)).toEqual(['2best', '1', '3default']);
    await page.click('#checkpoint-table >> text=Step');
    expect(await column(2)).toEqual(['120', '60', '20']);
    await page.click('#checkpoint-table >> text=Step');
    expect(await column(2)).toEqual(['20', '60', '120']);

    await page.click('summary >> text=Columns');
    await page.fill('#column-filter', 'eval_generation');
    await page.check('#columns label:visible input');
    expect(await column(5)).toEqual(['2,107', '2,442', '2,626']);

    await page.click('text=Copy URL >> nth=2');
    await page.waitForSelector('text=Copied');
    const url = `https://aiplatform.us.rep.googleapis.com/v1beta1/${job.tunedModel.endpoint}:generateContent`;
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(url);
  });

  test('jobs overlay, each in its colour, and fit a phone', async () => {
    const levels = { '/eval_mean_reward': () => -0.6 };
    await open([overfitted(), overfitted({ levels, steps: 60, checkpoints: [60] })], {
      viewport: { width: 360, height: 740 },
    });
    expect(new Set(await texts('figure >> nth=0 >> .u-label')).size).toBe(5);
    expect(await pixelsOf('--series-0')).toBeGreaterThan(200);
    expect(await pixelsOf('--series-1')).toBeGreaterThan(200);
    expect(await texts('#checkpoint-table tbody tr')).toHaveLength(4);
    await page.evaluate(`document.querySelectorAll('details').forEach((one) => (one.open = true))`);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  });

  test('names and messages from the job stay text, and odd series draw', async () => {
    const text = `</script></title><b id="injected" title='x'>&amp; $& \`a\` <!--`;
    const spec = compositeSpec([{ ...REWARDS.code, rewardName: text }]);
    const levels = { [`${text}/train_rpc_error_ratio`]: () => 0.7 };
    const job = addMadeUpJob(local.cloud, {
      spec,
      levels,
      steps: 10,
      request: { tunedModelDisplayName: text, description: text },
    });
    local.cloud.metrics.add(job.name, {
      '/<b id="injected">': [[0, 0]],
      '/only_nan': [[1, NaN]],
      '/train_mean_reward': [[11, NaN]],
    });
    local.cloud.storage.put(
      spec.trainingDatasetUri,
      jsonl([{ contents: [{ role: 'user', parts: [{ text }] }], references: { [text]: text } }]),
    );
    job.tunedModel = { checkpoints: [{ checkpointId: text, step: '10' }] };
    local.cloud.tuning.fail(job.name, text);

    await open([job]);
    await page.evaluate(`dispatchEvent(new Event('beforeprint'))`);
    expect(await page.locator('#injected').count()).toBe(0);
    expect(await page.title()).toBe(text);
    expect(await page.textContent('.finding:has-text("RPC errors")')).toContain(JSON.stringify(text));
    for (const place of ['h1', '#diagnosis', '#groups', '#checkpoint-table', '#dataset', '#details']) {
      expect(await page.textContent(place)).toContain(text);
    }
    expect(await texts('.group:has(.name:text-is("Other")) strong')).toEqual([
      '<b id="injected">',
      'only_nan',
    ]);
    expect(await page.locator('canvas').count()).toBe(await page.locator('figure').count());
  });

  test('of 120 charts, only those near the screen are drawn', async () => {
    local.cloud.metrics.pageSize = 100;
    await open([addMadeUpJob(local.cloud, { spec: largestSpec(), steps: 20 })]);
    await page.click('#unfold');
    expect(await page.locator('figure').count()).toBe(120);
    expect(await page.locator('canvas').count()).toBeLessThan(30);
    await page.locator('figure').last().scrollIntoViewIfNeeded();
    await page.waitForSelector('figure >> nth=-1 >> canvas');
  });
});
