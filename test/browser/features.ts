// Finds the features that a script or a style sheet uses, by their names in MDN's browser-compat-data.
import { createRequire } from 'node:module';
import { parse as parseScript } from 'acorn';
import { full as walkScript } from 'acorn-walk';
import { parse as parseCss, walk as walkCss } from 'css-tree';

const data = createRequire(import.meta.url)('@mdn/browser-compat-data');

/** The oldest browsers that the manual promises. */
export const OLDEST = { chrome: '86', chrome_android: '86', safari: '15.4', safari_ios: '15.4' };

const lookUp = (path: string) => path.split('.').reduce((node, key) => node?.[key], data);
const version = (text: string): number => Number.parseFloat(text.replace('≤', ''));

/** Whether every one of the oldest browsers has the feature, without a flag and with exactly this prefix. */
function isSupported(path: string, prefix?: string): boolean {
  const { support } = lookUp(path).__compat;
  return Object.entries(OLDEST).every(([browser, oldest]) =>
    [support[browser]].flat().some((entry) => {
      const isAdded = entry.version_added && version(entry.version_added) <= version(oldest);
      const isRemoved = entry.version_removed && version(entry.version_removed) <= version(oldest);
      return isAdded && !isRemoved && !entry.flags && !entry.alternative_name && entry.prefix === prefix;
    }),
  );
}

/** Collects the names of features that are missing. A name may mean several features: one that is there is enough. */
class Missing extends Set<string> {
  check(name: string, paths: string[], prefix?: string): void {
    const known = paths.filter((path) => lookUp(path)?.__compat);
    if (known.length > 0 && !known.some((path) => isSupported(path, prefix))) this.add(name);
  }
}

// A minified script does not say what an object is, so a member's name is looked up on all of these.
const BUILT_INS = 'Array String Object Promise Map Set WeakMap RegExp Date Number Function'.split(' ');
const INTERFACES = `Window Navigator Crypto Document Node Element HTMLElement HTMLDialogElement HTMLInputElement
  HTMLSelectElement ShadowRoot CSSStyleSheet Event MouseEvent KeyboardEvent URL URLSearchParams Response AbortSignal
  AbortController Storage BroadcastChannel CustomElementRegistry`.split(/\s+/);
const OWNERS = [...BUILT_INS.map((name) => `javascript.builtins.${name}`), ...INTERFACES.map((name) => `api.${name}`)];

const SYNTAX: Record<string, string> = {
  ChainExpression: 'operators.optional_chaining',
  StaticBlock: 'classes.static.initialization_blocks',
  PropertyDefinition: 'classes.public_class_fields',
  '??': 'operators.nullish_coalescing',
  '??=': 'operators.nullish_coalescing_assignment',
  '||=': 'operators.logical_or_assignment',
  '&&=': 'operators.logical_and_assignment',
};

/** The syntax, globals, members and HTML attributes of a script that one of the oldest browsers lacks. */
export function missingInScript(source: string): string[] {
  const missing = new Missing();
  const syntax = (path?: string) => path && missing.check(path, [`javascript.${path}`]);
  // Newer syntax than this is an error here. Of ES2022 itself, the walk finds what is too new.
  const program = parseScript(source.replace(/export\s*\{[^}]*\};?\s*$/, ''), { ecmaVersion: 2022 });
  walkScript(program, (node) => {
    syntax(SYNTAX[node.type] ?? SYNTAX[node.operator]);
    if (node.key?.type === 'PrivateIdentifier') syntax(`classes.private_class_${node.kind ? 'methods' : 'fields'}`);
    if (node.left?.type === 'PrivateIdentifier') syntax('classes.private_class_fields_in');
    if (/\(\?<[=!]/.test(node.regex?.pattern)) syntax('regular_expressions.lookbehind_assertion');
    if (node.regex?.flags.includes('d')) syntax('builtins.RegExp.hasIndices');
    if (node.type === 'Identifier') {
      const { name } = node;
      missing.check(name, [`api.${name}`, `api.Window.${name}`, `javascript.builtins.${name}`]);
    }
    if (node.type === 'MemberExpression' && !node.computed && node.property.type === 'Identifier') {
      const [object, { name }] = [node.object.name, node.property];
      missing.check(`${object}.${name}`, [`api.${object}.${name}_static`, `javascript.builtins.${object}.${name}`]);
      missing.check(`.${name}`, [`api.${name}`, ...OWNERS.map((owner) => `${owner}.${name}`)]);
    }
    if (node.type === 'TaggedTemplateExpression') {
      const markup = node.quasi.quasis.map(({ value }) => value.raw).join('');
      for (const [, tag] of markup.matchAll(/<([a-z]+)/g)) missing.check(`<${tag}>`, [`html.elements.${tag}`]);
      for (const [, name] of markup.matchAll(/\s\??([a-z]+)=/g)) {
        missing.check(`${name}=`, [`html.global_attributes.${name}`]);
      }
    }
  });
  return [...missing].sort();
}

const FUNCTION_GROUPS = ['', 'color.', 'transform-function.', 'basic-shape.', 'gradient.', 'filter-function.'];

/** The properties, values, selectors and rules that one of the oldest browsers lacks, outside `@supports`. */
export function missingInCss(source: string): string[] {
  const missing = new Missing();
  const sheet = parseCss(source, { parseCustomProperty: true, onParseError: (error) => missing.add(error.message) });
  walkCss(sheet, function (node) {
    const { type, name } = node;
    const [, prefix, property] = /^(-webkit-)?(.*)/.exec(node.property ?? this.declaration?.property ?? '') ?? [];
    if (type === 'Atrule' && name === 'supports') return walkCss.skip;
    if (type === 'Atrule') missing.check(`@${name}`, [`css.at-rules.${name}`]);
    if (type === 'Feature') missing.check(`(${name})`, [`css.at-rules.media.${name}`]);
    if (type === 'FeatureRange') missing.check('a range in @media', ['css.at-rules.media.range_syntax']);
    if (type === 'NestingSelector') missing.check('&', ['css.selectors.nesting']);
    if (/^Pseudo/.test(type)) missing.check(`:${name}`, [`css.selectors.${name}`]);
    if (name === 'not' && node.children.first.children.size > 1) missing.add(':not(list)');
    if (type === 'Declaration') missing.check(node.property, [`css.properties.${property}`], prefix);
    if (type === 'Identifier') missing.check(`${property}: ${name}`, [`css.properties.${property}.${name}`]);
    if (type === 'Dimension' && /^[sdl]v[hwib]$|^cq|^r?lh$/.test(node.unit)) missing.add(node.unit);
    if (type === 'Function') {
      const paths = FUNCTION_GROUPS.map((group) => `css.types.${group}${name}`);
      missing.check(`${name}()`, paths);
    }
  });
  return [...missing].sort();
}
