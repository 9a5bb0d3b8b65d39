/** Progress on stderr: a bar on a terminal, and an occasional line elsewhere. Quick work shows nothing. */
import { Presets, SingleBar } from 'cli-progress';
import { printable } from '../spec/text';

const REDRAW_MS = 500;
const LINE_EVERY_MS = 10_000;

export interface Bar {
  readonly step: () => void;
  readonly stop: () => void;
}

export class Progress {
  constructor(private readonly stream: NodeJS.WritableStream & { readonly isTTY?: boolean }) {}

  say(text: string): void {
    this.stream.write(`${printable(text)}\n`);
  }

  start(label: string, total: number): Bar {
    const { stream } = this;
    const format = `${label} {bar} {value}/{total}, {eta_formatted} left`;
    const bar = new SingleBar(
      { stream, format, barsize: 30, clearOnComplete: true, linewrap: true },
      Presets.shades_classic,
    );
    let done = 0;
    const show = (): void => {
      if (!stream.isTTY) this.say(`${label}: ${done} of ${total}`);
      else if (!bar.isActive) bar.start(total, done);
      else bar.update(done);
    };
    const timer = setInterval(show, stream.isTTY ? REDRAW_MS : LINE_EVERY_MS).unref();
    return {
      step: () => void done++,
      stop: () => {
        clearInterval(timer);
        bar.stop();
      },
    };
  }
}
