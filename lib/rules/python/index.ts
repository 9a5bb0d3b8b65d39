/** The code of a codeExecution reward. It is read, never run, so synth needs no Python. */
import type { Finding } from '../../spec/finding';
import { REWARD_LIMITS } from '../../spec/limits';
import { count, oneLine, quote } from '../../spec/text';
import { finding } from '../catalogue';
import { listed } from '../wording';
import { ancestorsOf, childrenOf, findAll, parsePython, scopeOf, type Module, type Node } from './parse';
import { isStandardModule } from './standard-library';
import { PythonSyntaxError } from './tokens';

const SIGNATURE = 'def evaluate(example, response)';
const NETWORK_MODULE = /^(socket|ftplib|smtplib|http\.client|urllib\.request|xmlrpc\.client)$/;
/** The headers of blocks that the sandbox may skip, or whose failure the code expects. */
const OPTIONAL_BLOCK = /TYPE_CHECKING|__name__ ==|== __name__|version_info|platform|find_spec|suppress \(/;
const IMPORTS_NAMED = 5;

type LineOf = (offset: number) => number;

export function* checkPython(label: string, code: string): Iterable<Finding> {
  const source = code.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const lineOf: LineOf = (offset) => source.slice(0, offset).split('\n').length;
  let module: Module | undefined;
  try {
    module = parsePython(source);
  } catch (error) {
    if (!(error instanceof PythonSyntaxError)) throw error;
    const line = lineOf(error.at);
    yield finding(
      'reward/python-syntax',
      `${label} has Python that does not parse: at line ${line}, ${oneLine(error.message)}: ${quote(source.split('\n')[line - 1]!.trim())}. Correct that line.`,
      line,
    );
    return;
  }
  if (!module) return;
  yield* checkEvaluate(label, module, lineOf);
  yield* checkImports(label, module, lineOf);
}

/** Why a function cannot be called with two arguments for a number. */
function signatureFault(definition: Node, module: Module): string | undefined {
  if (definition.getChild('async')) return 'is async, and Google does not await it';
  const parameters: Node[][] = [[]];
  for (const node of childrenOf(definition.getChild('ParamList')!).slice(1, -1)) {
    if (node.name === ',') parameters.push([]);
    else parameters.at(-1)!.push(node);
  }
  let [least, most, keywordOnly] = [0, 0, false];
  for (const [first, ...rest] of parameters) {
    const optional = rest.some(({ name }) => name === 'AssignOp');
    if (first?.name === '*') [most, keywordOnly] = [rest.length > 0 ? Infinity : most, true];
    else if (first?.name !== 'VariableName') continue;
    else if (!keywordOnly) [least, most] = [least + (optional ? 0 : 1), most + 1];
    else if (!optional) return `needs the keyword argument ${module.text(first)}, which Google does not pass`;
  }
  if (least <= 2 && most >= 2) return undefined;
  return `takes ${count(least > 2 ? least : most, 'argument')}, and Google passes 2`;
}

/** Whether the name may be bound in some way other than a plain `def`. */
function isBoundOtherwise({ root, text }: Module): boolean {
  return findAll(root, 'AssignStatement', 'ImportStatement', 'ClassDefinition', 'ScopeStatement').some(
    (node) => {
      if (node.name !== 'ScopeStatement' && scopeOf(node)) return false;
      const end = node.name === 'AssignStatement' ? node.getChildren('AssignOp').at(-1)?.from : node.to;
      const names = findAll(node, 'VariableName').filter((name) => name.to <= (end ?? 0));
      const bound = node.name === 'ClassDefinition' ? names.slice(0, 1) : names;
      return bound.some((name) => text(name) === 'evaluate');
    },
  );
}

function* checkEvaluate(label: string, module: Module, lineOf: LineOf): Iterable<Finding> {
  if (isBoundOtherwise(module)) return;
  const functions = findAll(module.root, 'FunctionDefinition');
  const nameOf = (node: Node): string => module.text(node.getChild('VariableName')!);
  const named = functions.filter((node) => nameOf(node) === 'evaluate');
  const definition = named.findLast((node) => !scopeOf(node));
  if (!definition) {
    const others = functions.filter((node) => !scopeOf(node)).map(nameOf);
    const hint =
      named.length > 0
        ? ' It has one inside a class or function.'
        : others.length > 0
          ? ` It defines ${oneLine(listed(others, 'and'), 120)}.`
          : '';
    yield finding('reward/python-evaluate', `${label} has no top-level evaluate.${hint} Write ${SIGNATURE}.`);
    return;
  }
  // A decorator can change both the parameters and the result.
  if (definition.parent?.name === 'DecoratedStatement') return;

  const line = lineOf(module.offset(definition));
  const fault = signatureFault(definition, module);
  if (fault) {
    yield finding(
      'reward/python-evaluate',
      `${label} has an evaluate, at line ${line}, that ${fault}. Write ${SIGNATURE}.`,
      line,
    );
  }
  const returns = findAll(definition, 'ReturnStatement').filter(
    (node) => scopeOf(node)?.from === definition.from,
  );
  if (!fault && returns.every((node) => module.text(node) === 'return')) {
    yield finding(
      'reward/python-return',
      `${label} has an evaluate, at line ${line}, that never returns a value. Return a number from ${REWARD_LIMITS.min} to ${REWARD_LIMITS.max}.`,
      line,
    );
  }
}

function isOptional(statement: Node, { text }: Module): boolean {
  return ancestorsOf(statement).some((block) => {
    const owner = block.parent;
    if (block.name !== 'Body' || !owner) return false;
    if (owner.name === 'TryStatement')
      return block.prevSibling?.name !== 'finally' && !!owner.getChild('except');
    const isGuard = owner.name === 'IfStatement' || owner.name === 'WithStatement';
    return isGuard && OPTIONAL_BLOCK.test(text(owner).split('\n', 1)[0]!);
  });
}

/** The dotted names that a statement imports; `a.b` for `from a import b`. */
function importedBy(statement: string): string[] {
  const [, from, list = ''] = /^(?:from (.*) )?import (.*)$/s.exec(statement) ?? [];
  const squeeze = (name: string): string => name.replace(/ as .*|[ ()]/g, '');
  const names = list.split(',').map(squeeze).filter(Boolean);
  return from === undefined ? names : names.map((name) => `${squeeze(from).replace(/^\.+$/, '')}.${name}`);
}

function* checkImports(label: string, module: Module, lineOf: LineOf): Iterable<Finding> {
  const libraries: readonly string[] = REWARD_LIMITS.sandboxLibraries;
  const lacking = new Map<string, Node>();
  const networked = new Map<string, Node>();
  for (const statement of findAll(module.root, 'ImportStatement')) {
    if (isOptional(statement, module)) continue;
    for (const name of importedBy(module.text(statement))) {
      const top = /^\.*[^.]*/.exec(name)![0];
      const network = [top, name.split('.', 2).join('.')].find((part) => NETWORK_MODULE.test(part));
      if (network && !networked.has(network)) networked.set(network, statement);
      if (!isStandardModule(top) && !libraries.includes(top) && !lacking.has(top))
        lacking.set(top, statement);
    }
  }
  const report = (imports: Map<string, Node>): [string, number | undefined] => {
    const shown = [...imports]
      .slice(0, IMPORTS_NAMED)
      .map(([name, node]) => ({ name, line: lineOf(module.offset(node)) }));
    const names = shown.map(({ name, line }) => `${oneLine(name, 80)} (line ${line})`);
    if (imports.size > shown.length) names.push(`${imports.size - shown.length} more`);
    return [`${label} imports ${listed(names, 'and')}`, shown[0]?.line];
  };
  const way = 'Move the reward to a RewardService with RewardCode.python.';
  if (lacking.size > 0) {
    const [subject, line] = report(lacking);
    const message = `${subject}, which Google's sandbox lacks. It has the standard library, ${listed(libraries, 'and')}. ${way}`;
    yield finding('reward/python-import', message, line);
  }
  if (networked.size > 0) {
    const [subject, line] = report(networked);
    yield finding('reward/python-network', `${subject}, and Google's sandbox has no network. ${way}`, line);
  }
}
