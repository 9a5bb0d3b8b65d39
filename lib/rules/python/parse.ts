import { parser } from '@lezer/python';
import { messageOf } from '../../spec/errors';
import { simplify } from './simplify';
import { logicalLines, PythonSyntaxError } from './tokens';

export type Node = ReturnType<typeof parser.parse>['topNode'];

export interface Module {
  readonly root: Node;
  /** A node's tokens, with a space between them. */
  readonly text: (node: Node) => string;
  /** Where a node starts in the user's source. */
  readonly offset: (node: Node) => number;
}

const strictParser = parser.configure({ strict: true });

/** Lezer gives up on a chain of about 300 operations, such as `a + b + …`, which Python accepts. */
const LONGEST_CHAIN = 250;

function mayHoldLongChain(text: string, position: number): boolean {
  const line = text.slice(text.lastIndexOf('\n', position - 1) + 1, position);
  const links = line.match(/[-+*/%@&|^.<>]+|[=!]=|[)\]] [([]| (and|or|in|is) /g) ?? [];
  return links.length > LONGEST_CHAIN;
}

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

/** The function or class that a node is in. */
export function scopeOf(node: Node): Node | undefined {
  return ancestorsOf(node).find(({ name }) => name === 'FunctionDefinition' || name === 'ClassDefinition');
}

/** The nodes of these kinds below `root`, in order. */
export function findAll(root: Node, ...names: string[]): Node[] {
  const found: Node[] = [];
  root.cursor().iterate((cursor) => {
    if (names.includes(cursor.name)) found.push(cursor.node);
  });
  return found;
}

/** What Python refuses and Lezer lets pass. */
function checkStatements({ root, offset }: Module): void {
  for (const node of findAll(root, 'TryStatement', 'ReturnStatement', 'elif')) {
    if (node.name === 'TryStatement' && !node.getChild('except') && !node.getChild('finally')) {
      throw new PythonSyntaxError('try has no except or finally', offset(node));
    }
    if (node.name === 'ReturnStatement' && scopeOf(node)?.name !== 'FunctionDefinition') {
      throw new PythonSyntaxError('return is outside a function', offset(node));
    }
    if (node.name === 'elif' && node.nextSibling?.name === 'Body') {
      throw new PythonSyntaxError('elif has no condition', offset(node));
    }
  }
}

/**
 * Throws a `PythonSyntaxError` at the first fault. Undefined for code that may be valid but is beyond the parser.
 * `source` has only `\n` for line ends.
 */
export function parsePython(source: string): Module | undefined {
  let text = '';
  const starts: number[] = [];
  const origins: number[] = [];
  for (const { level, tokens } of simplify(logicalLines(source))) {
    text += ' '.repeat(level);
    for (const [index, token] of tokens.entries()) {
      starts.push(text.length);
      origins.push(token.at);
      text += token.text + (index === tokens.length - 1 ? '\n' : ' ');
    }
  }
  const originOf = (position: number): number =>
    origins[starts.findLastIndex((start) => start <= position)] ?? 0;

  let root: Node;
  try {
    root = strictParser.parse(text || 'pass').topNode;
  } catch (error) {
    const position = /^No parse at (\d+)/.exec(messageOf(error))?.[1];
    if (position === undefined) throw error;
    if (mayHoldLongChain(text, Number(position))) return undefined;
    // The parser stops at the space before the token that it cannot take, or at the end of its line.
    const next = text.slice(Number(position)).search(/[^ ]/);
    throw new PythonSyntaxError('the syntax is invalid', originOf(Number(position) + Math.max(next, 0)));
  }
  const module: Module = {
    root,
    text: (node) => text.slice(node.from, node.to),
    offset: (node) => originOf(node.from),
  };
  checkStatements(module);
  return module;
}
