import { customOperation, type Operation, operation } from './operation.js'

export const SERVER_OPERATIONS = [
  customOperation('me', 'GET /v1/me', {
    role: 'agent',
    summary: "Get the token's source, role and scopes, and whether its reports are learned from",
    output: (s) => s.IdentitySchema,
  }),
  customOperation('status', 'GET /v1/status', {
    role: 'agent',
    summary: 'Count what is stored: in the scope if one is named, else in every allowed scope',
    output: (s) => s.StatusSchema,
  }),
  operation('why', 'GET /v1/why/{id}', {
    role: 'agent',
    summary: 'Get the evidence behind any id that Hardwon has shown',
    args: ['id'],
    options: ['session'],
    names: { session: 'session' },
    input: (s) => ({
      id: s.text,
      session: s.text.optional().describe("Show the values of this session's calls alone."),
    }),
    output: (s) => s.ExplanationSchema,
  }),
  customOperation('mcp', 'POST /mcp', {
    role: 'agent',
    summary: 'Use the MCP server, over stateless streamable HTTP',
    input: (s) => ({
      session: s.text.optional().describe('By default one for each token and day.'),
      machine: s.text.optional(),
      cwd: s.text.optional(),
    }),
    takes: 'application/json',
    gives: 'application/json',
  }),
  customOperation('metrics', 'GET /metrics', {
    role: 'agent',
    summary: "Get Prometheus metrics: this replica's requests, and counts for the allowed scopes",
    gives: 'text/plain',
  }),
] satisfies Operation[]
