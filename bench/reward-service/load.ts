/** Sends a burst, and measures the processes that answer it. Linux only. */
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';

export interface Burst {
  readonly perSecond: number;
  readonly replies: { status: number; reward?: number; user_requested_aux_info?: string }[];
}

const PROMPT = 'Use each number once to reach the target. '.repeat(12);
const ANSWER = 'Try one sum, and then another. '.repeat(48);

function requestOf(n: number): string {
  const body = `{"example":{"contents":[{"role":"user","parts":[{"text":"${PROMPT}"}]}],"references":{"answer":"80"}},"response":{"role":"model","parts":[{"text":"${n} ${ANSWER}"}]},"metadata":{"step":7,"tuningJobId":1234567890123456789}}`;
  return `POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
}

/**
 * All requests are due at once, and `connections` are let in at a time, as Cloud Run does it. On raw sockets,
 * because Node's HTTP client would take as much CPU as the server.
 */
export async function burst(url: string, requests: number, connections: number): Promise<Burst> {
  const { hostname, port } = new URL(url);
  const replies: Burst['replies'] = [];
  let next = 0;
  const lane = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding('latin1');
      let [current, received] = [0, ''];
      const send = (): void => {
        if (next < requests) return void socket.write(requestOf((current = next++)));
        resolve();
        socket.destroy();
      };
      socket.on('connect', send).on('error', reject);
      socket.on('close', () => reject(new Error(`Request ${current} got no answer.`)));
      socket.on('data', (chunk: string) => {
        received += chunk;
        const start = received.indexOf('\r\n\r\n') + 4;
        if (start < 4 || received.length < start + Number(/content-length: (\d+)/i.exec(received)![1]))
          return;
        replies[current] = { status: Number(received.slice(9, 12)), ...JSON.parse(received.slice(start)) };
        received = '';
        send();
      });
    });
  const began = performance.now();
  await Promise.all(Array.from({ length: connections }, lane));
  return { perSecond: requests / ((performance.now() - began) / 1000), replies };
}

/** The resident memory and CPU time of a process and its living descendants. */
export function usageOf(root: number): { mib: number; cpuSeconds: number } {
  const processes = readdirSync('/proc').flatMap((pid) => {
    try {
      const fields = readFileSync(`/proc/${Number(pid)}/stat`, 'utf8')
        .split(') ')[1]!
        .split(' ')
        .map(Number);
      return { pid: Number(pid), parent: fields[1]!, ticks: fields[11]! + fields[12]!, pages: fields[21]! };
    } catch {
      return [];
    }
  });
  const tree = processes.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...processes.filter(({ parent }) => parent === pid));
  return {
    mib: tree.reduce((sum, { pages }) => sum + pages, 0) / 256,
    cpuSeconds: tree.reduce((sum, { ticks }) => sum + ticks, 0) / 100,
  };
}
