import { InputError } from '../../events/errors.js'
import { acceptName, optionalName } from '../../events/intake.js'
import type { UpkeepMethods } from '../maintenance/index.js'
import { unreachable } from './connection.js'
import { OutageError } from './errors.js'
import { REMOTE_LIMITS } from './limits.js'
import type { ScopedClient } from './scoped-client.js'

export function upkeepMethods(client: ScopedClient): UpkeepMethods {
  return {
    export: () => exportLines(client),
    // An export was redacted when its events were stored, and its checksum allows no change.
    async import(lines, { source } = {}) {
      if (typeof lines !== 'object' || lines === null || !(Symbol.asyncIterator in lines || Symbol.iterator in lines))
        throw new InputError('An export is imported as its lines: an array or another iterable of strings.')
      const query = { source: optionalName(source, 'source') }
      return client.send({ method: 'POST', path: '/v1/import', query, lines }, 'long')
    },
    prune: ({ days, preview } = {}) => client.post('/v1/prune', { days, preview }, 'long'),
    forgetSession: async (session, options) =>
      client.post(
        '/v1/forget/session',
        { session: acceptName(session, 'session'), source: optionalName(options?.source, 'source') },
        'long',
      ),
    forgetScope: async (scope) => client.post('/v1/forget/scope', { name: acceptName(scope, 'scope') }, 'long'),
    retention: (change) => (change === undefined ? client.get('/v1/retention') : client.post('/v1/retention', change)),
    // A server tidies its store itself.
    tidy: async () => ({ done: true }),
  }
}

async function* exportLines(client: ScopedClient): AsyncGenerator<string> {
  const { server } = client
  server.requireOpen()
  const request = await client.placed({ method: 'GET', path: '/v1/export' })
  const response = await server.connection.stream(request, 'application/x-ndjson', REMOTE_LIMITS.bulkMs)
  let rest = ''
  try {
    for await (const text of response.setEncoding('utf8')) {
      const lines = (rest + text).split('\n')
      rest = lines.pop() ?? ''
      yield* lines
    }
  } catch (error) {
    throw new OutageError(unreachable(server.url, error))
  }
  if (rest !== '') yield rest
}
