import { NO_PYTHON } from './agent.js'
import type { clientOf } from './http.js'

type Client = ReturnType<typeof clientOf>

const shell = (command: string, session = 'first') => ({ tool: 'Bash', input: { command }, session })

/** A good proposal for a file that has the words "never npm". */
export const NPM_PROPOSAL = {
  quote: 'never npm',
  bindings: [{ type: 'forbid', command: 'npm' }],
  examples: [
    { expect: 'hold', calls: ['npm ci'] },
    { expect: 'pass', calls: ['pnpm i'] },
  ],
}

/** Fills a scope with one of everything, each holding `word`, and gives their ids. */
export async function furnish(owner: Client, scope: string, word: string) {
  const post = (path: string, body: object) => owner.post(`/v1/${path}?scope=${scope}`, body)
  const record = (command: string, result: object) => post('record', { call: shell(command), result })
  await post('checkpoints', { name: 'start' })
  await record(`python ${word}.py`, { ok: false, exitCode: 127, output: NO_PYTHON })
  await record(`python3 ${word}.py`, { ok: true })
  await post('check', { call: shell(`python ${word}.py`, 'held') })
  await record(`rm /etc/${word}`, {
    ok: false,
    exitCode: 1,
    output: `rm: cannot remove '/etc/${word}': Permission denied`,
  })
  await record(`sudo rm /etc/${word}`, { ok: true })
  await record(`git push --force ${word}`, { ok: true })
  const said = `Never run \`git push --force\` here, because it wipes the history of ${word}.`
  const { candidates } = await post('ingest', { turns: [{ role: 'user', text: said, session: 'talk' }] })
  const told = ['monday', 'tuesday'].map((session) => ({ role: 'user', text: 'I prefer short commits.', session }))
  const [group] = (await post('ingest', { turns: told })).candidates
  const procedure = await post('remember', {
    text: `Here is how we release ${word}:\n1. Run the tests.\n2. Tag the commit.\n3. Push the tag.`,
  })
  const fact = await post('remember', { text: `The staging host is called ${word}.` })
  const [example] = await post('bootstrap', { examples: [{ text: 'where is my order', intent: `track-${word}` }] })
  const { rules } = await owner.get(`/v1/rules?scope=${scope}`)
  const [turn] = await owner.get(`/v1/extraction/pending?scope=${scope}&extractor=model`)
  return {
    scope,
    rule: rules.find((rule) => rule.fix).id,
    risky: rules.find((rule) => rule.riskyFix).id,
    candidate: candidates[0].id,
    group: group.id,
    procedure: procedure.id,
    fact: fact.id,
    example: example.id,
    turn: turn.id,
    run: (await post('runs', { procedure: procedure.id })).id,
    token: (await owner.post('/v1/tokens', { source: 'spare' })).id,
  }
}

interface Sample {
  id?: string
  query?: string
  body?: unknown
}

/** A good request for every route that takes a token, in an order in which all succeed. */
export function samplesFor(ids: Awaited<ReturnType<typeof furnish>>): Record<string, Sample> {
  const call = shell('python other.py', 'second')
  const turns = [{ role: 'user', text: 'Always run the linter first, because CI rejects the rest.', session: 'more' }]
  const example = { text: 'cancel my order', intent: 'cancel' }
  const entries = [
    { type: 'call', call: { ...call, id: 'a' }, result: { ok: true }, occurrence: 0, place: { file: 'log' } },
  ]
  return {
    me: {},
    status: {},
    metrics: {},
    mcp: {
      body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'why', arguments: { id: ids.rule } } },
    },
    why: { id: ids.rule },
    check: { body: { call } },
    preview: { body: { call } },
    record: { body: { call, result: { ok: false, exitCode: 127, output: NO_PYTHON } } },
    finish: { body: { session: 'second' } },
    corrections: { body: { session: 'talk' } },
    compacted: { body: { session: 'second' } },
    writtenRules: { body: {} },
    rulePage: { query: 'all=true' },
    report: { query: 'all=true' },
    log: { query: 'all=true' },
    activity: { query: 'all=true' },
    mute: { id: ids.rule },
    unmute: { id: ids.rule },
    keep: { id: ids.rule },
    approve: { id: ids.risky },
    'logs.add': { body: { log: 'log', entries, cursor: { offset: 1 } } },
    'logs.cursor': { query: 'log=log' },
    'logs.found': { query: 'log=log' },
    extract: { body: { turns } },
    ingest: { body: { turns } },
    ingestInstructions: { body: { file: 'AGENTS.md', text: '- Never edit `dist`, because the build overwrites it.' } },
    proposeRules: {
      body: {
        file: 'AGENTS.md',
        text: 'Use pnpm, never npm.',
        rules: [NPM_PROPOSAL],
      },
    },
    remember: { body: { text: 'Releases go out on Tuesdays.' } },
    propose: { body: { text: 'The team prefers short commits.' } },
    recall: { body: { query: 'staging host release', embeddings: false } },
    context: { body: { prompt: 'What is the staging host called?' } },
    knowledge: { query: 'all=true' },
    embed: {},
    background: { id: ids.candidate },
    'page.findings': {},
    'page.queue': {},
    'page.rules': {},
    'page.rule': { id: ids.candidate, body: {} },
    'page.editFile': { id: ids.candidate, body: { version: '', bindings: NPM_PROPOSAL.bindings, strict: false } },
    'page.tryCall': { body: { tool: 'Bash', text: 'python other.py' } },
    review: { id: ids.candidate, body: { action: 'promote' } },
    'extraction.pending': { query: 'extractor=model' },
    'extraction.complete': { body: { id: ids.turn, extractor: 'model', candidates: [] } },
    'extraction.groups': {},
    'extraction.skipGroup': { body: { id: ids.candidate, extractor: 'model' } },
    proposeWording: { body: { groups: [ids.group], text: 'Keep commits short.' } },
    'runs.start': { body: { procedure: ids.procedure } },
    'runs.get': { id: ids.run },
    'runs.step': { id: ids.run, body: { step: 1 } },
    teach: { body: example },
    teachAll: { body: { examples: [example] } },
    bootstrap: { body: { examples: [example] } },
    respond: { body: { text: 'where is my order' } },
    perceive: { body: { text: 'where is my order', session: 'chat' } },
    feedback: { body: { ...example, good: true } },
    reflexes: {},
    'drafts.subscribe': {},
    'drafts.publish': { body: { draft: { response: 'On its way.' } } },
    'trust.report': { body: { source: 'spare', verdict: 'good' } },
    'trust.get': { query: 'source=spare' },
    'trust.list': {},
    'trust.show': { query: 'source=spare' },
    'trust.admit': { body: { source: 'spare' } },
    'trust.policy': {},
    'trust.setPolicy': { body: { threshold: 0.16 } },
    freeze: {},
    resume: {},
    'tokens.list': {},
    'tokens.issue': { body: { source: 'another', scopes: ['a'], vouch: true } },
    'tokens.revoke': { id: ids.token },
    checkpoint: { body: { name: 'later' } },
    checkpoints: {},
    forget: { body: { id: ids.fact } },
    forgetSession: { body: { session: 'second' } },
    rollback: { body: { name: 'start' } },
    undoRollback: { body: {} },
    rebuild: {},
    'scopes.list': {},
    'scopes.names': {},
    'scopes.merge': { body: { scopes: ['spare'], into: ids.scope } },
    prune: { body: { preview: true } },
    setRetention: { body: { days: 60 } },
    retention: {},
    export: {},
    import: { query: 'source=spare', body: 'This is no export.' },
    forgetScope: { body: { name: ids.scope } },
  }
}

/** Every route that the OpenAPI document says takes a token, in the order of the samples, with a way to send each. */
export async function routesOf(url: string, samples: Record<string, Sample>) {
  const { paths } = await (await fetch(`${url}/openapi.json`)).json()
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods as object).flatMap(([method, { operationId, security, 'x-role': role }]) =>
      security?.length === 0 ? [] : [{ name: operationId as string, role: role as string, path, method }],
    ),
  )
  const order = Object.keys(samples)
  return routes
    .sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name))
    .map((route) => {
      const sample = samples[route.name]
      if (!sample) throw new Error(`There is no sample request for ${route.name}.`)
      const send = async (token: string | undefined, placement = '') => {
        const { id = '', query = '', body } = sample
        const response = await fetch(`${url}${route.path.replace('{id}', id)}?${[query, placement].join('&')}`, {
          method: route.method.toUpperCase(),
          headers: {
            'content-type': 'application/json',
            accept: 'application/json, text/event-stream',
            ...(token && { authorization: `Bearer ${token}` }),
          },
          body: typeof body === 'object' ? JSON.stringify(body) : (body as string),
        })
        const isEndless = route.name === 'drafts.subscribe' && response.ok
        return { status: response.status, text: isEndless ? `${await response.body?.cancel()}` : await response.text() }
      }
      return { ...route, send }
    })
}
