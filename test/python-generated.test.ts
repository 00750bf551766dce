import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { CLIENT } from '../scripts/python.mjs'
import { pythonClientFiles } from '../scripts/python-client/index.mjs'
import { METHOD_OVERRIDES, MODEL_OVERRIDES, SKIPPED_OPERATIONS } from '../scripts/python-client/overrides.mjs'
import { startServer } from './support/http.js'

const loadDocument = async () => (await startServer()).owner.get('/openapi.json')

it('has generated the Python client from the operations of today', async () => {
  for (const [path, source] of Object.entries(pythonClientFiles(await loadDocument())))
    expect(readFileSync(join(CLIENT, path), 'utf8'), `${path} is stale. Run \`npm run generate\`.`).toBe(source)
})

it('overrides only operations and schemas that exist', async () => {
  const { paths, components } = await loadDocument()
  const ids = Object.values(paths).flatMap((methods) => Object.values(methods).map(({ operationId }) => operationId))
  expect(ids).toEqual(expect.arrayContaining([...SKIPPED_OPERATIONS, ...Object.keys(METHOD_OVERRIDES)]))
  expect(Object.keys(components.schemas)).toEqual(expect.arrayContaining(Object.keys(MODEL_OVERRIDES)))
})

it('refuses an operation that it cannot generate, and says what to do', async () => {
  const document = await loadDocument()
  document.paths['/metrics'].get.operationId = 'counters'
  expect(() => pythonClientFiles(document)).toThrow('counters does not use JSON. Write its Python method by hand')
})
