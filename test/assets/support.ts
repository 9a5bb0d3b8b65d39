import { strFromU8, unzipSync } from 'fflate';
import type { RewardArchive } from '../../lib/assets';

export function textsOf({ zip }: RewardArchive): Record<string, string> {
  return Object.fromEntries(Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, strFromU8(bytes)]));
}

/** As a Windows editor would save them. */
export function fromWindows(files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replace(/\n/g, '\r\n')}`]),
  );
}
