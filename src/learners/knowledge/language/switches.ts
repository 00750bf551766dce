// Reads which technology a sentence says is in use, and whether a move to another one makes that untrue.

import { wordSet } from '../../../events/text/word-set.js'
import { contentStems, pattern } from './lexicon.js'

/** `We use MySQL for orders`, or `We moved orders from MySQL to Postgres`. */
interface Choice {
  /** In lower case. */
  name: string
  /** The stems of what it is used for. There are none if it is for the whole project. */
  purpose: string[]
  /** For a move, what was given up, if it is named. */
  from?: string
}

/** Technologies of which one part of a project seldom has two. */
const RIVALS = [
  'mysql mariadb postgres sqlite mongodb dynamodb cockroachdb oracle cassandra firestore',
  'redis memcached valkey',
  'kafka rabbitmq sqs nats pulsar',
  'elasticsearch opensearch solr meilisearch typesense algolia',
  'aws gcp azure heroku vercel netlify cloudflare fly render railway hetzner digitalocean',
  'kubernetes nomad ecs',
  'jenkins circleci travis buildkite actions',
  'github gitlab bitbucket',
  'jira linear asana trello',
  'npm pnpm yarn bun',
  'pip uv poetry pdm conda pipenv',
  'maven gradle bazel',
  'webpack vite rollup parcel esbuild rspack',
  'jest vitest mocha',
  'cypress playwright selenium puppeteer',
  'eslint biome oxlint',
  'prettier biome dprint',
  'flake8 pylint ruff',
  'black ruff',
  'react vue svelte angular solid preact',
  'express fastify hono koa',
  'django flask fastapi',
  'prisma drizzle typeorm sequelize knex kysely',
  'terraform opentofu pulumi cloudformation',
  'docker podman',
  'javascript typescript python go rust java kotlin ruby php',
].map(wordSet)
const SPELLINGS = new Map(Object.entries({ postgresql: 'postgres', mongo: 'mongodb', k8s: 'kubernetes' }))

const NAME = /`?(?:github (?=actions))?(?!(?:the|an?|our|it|this|that)\b)/
const WORD = String.raw`[\w+#-]+(?:\.\w+)*`
const WORDS = String.raw`[\w -]{1,60}?`
const END =
  /`?(?: v?\d[\d.]*)?(?= for | as |$|[.,;:!(]| (?:now|last|in|a|this|because|since|so|and|instead|not|over|rather|here|everywhere|[-—(]))/
const FOR = String.raw`(?: (?:for|as) (?<after>[\w -]{1,60}?)(?=$|[.,;:!]| now| because| since))?`
const MOVED = '(?:moved|switched|migrated|ported)'
const MOVES = [
  pattern`\b(?:we|i|the team)(?:'ve| have| has)?(?: just| now| recently| finally)? ${MOVED}`,
  pattern`^(?<whole>${WORDS})(?: has| have| was| were)?(?: been)? (?<!\b(?:we|i|you|they|it) )${MOVED}`,
].map(
  (opening) =>
    pattern`${opening}(?: (?!from |off |to |over |away )(?<before>${WORDS}))?(?:(?: away)? (?:from|off(?: of)?) ${NAME}(?<from>${WORD})\x60?)?(?: over)? to ${NAME}(?<name>${WORD})${END}${FOR}`,
)
const USES = [
  pattern`(?:^|\bwe |\bto )(?:always |only |now )?(?:use|prefer|host on|deploy to) ${NAME}(?<name>${WORD})${END}${FOR}`,
  pattern`^(?<whole>${WORDS}) (?:uses|runs on|is on|is (?:written in|built with|hosted on|stored in)|is) ${NAME}(?<name>${WORD})${END}${FOR}`,
]
const WHOLE_PROJECT = contentStems('repo repository project codebase monorepo team stack app database db')

/** Whether a sentence reports a move to a known technology. Other things, such as files and people, move too. */
export function reportsSwitch(text: string): boolean {
  return familiesOf(readChoice(text, MOVES)?.name ?? '').length > 0
}

/** The technologies that a sentence's own may have replaced, or been replaced by. */
export function rivalsIn(text: string): string[] {
  const families = familiesOf(readChoice(text, [...MOVES, ...USES])?.name ?? '')
  const names = families.flatMap((family) => [...family])
  return [...names, ...[...SPELLINGS].filter(([, name]) => names.includes(name)).map(([spelling]) => spelling)]
}

/** Whether `text` reports a move away from what `earlier` says is in use. */
export function switchesFrom(text: string, earlier: string): boolean {
  const move = readChoice(text, MOVES)
  const old = move && readChoice(earlier, [...MOVES, ...USES])
  if (!move || !old || move.name === old.name) return false
  // A move of one part says nothing of the others.
  if (!move.purpose.every((stem) => old.purpose.includes(stem))) return false
  if (move.from) return move.from === old.name
  return familiesOf(move.name).some((family) => family.has(old.name))
}

function readChoice(text: string, wordings: readonly RegExp[]): Choice | undefined {
  const said = text.toLowerCase().replaceAll('’', "'")
  const {
    name,
    from,
    whole = '',
    before = '',
    after = '',
  } = wordings.map((each) => each.exec(said)).find(Boolean)?.groups ?? {}
  if (!name || /\b(?:not|never|if|whether)\b|n't\b/.test(said.slice(0, said.indexOf(name)))) return undefined
  const purpose = [...contentStems(`${whole} ${before} ${after}`)].filter((stem) => !WHOLE_PROJECT.has(stem))
  return { name: spelled(name), purpose, from: from && spelled(from) }
}

function spelled(name: string): string {
  return SPELLINGS.get(name) ?? name
}

function familiesOf(name: string): ReadonlySet<string>[] {
  return RIVALS.filter((family) => family.has(name))
}
