import { z } from 'zod'
import { model, text } from './common.js'

export const CorrectionSchema = model('Correction', 'A candidate that holds in the session where the user said it.', {
  id: text.describe("The candidate's. Promoting it keeps the rule beyond the session."),
  session: text,
  text,
  holds: z.array(text).describe('A sentence for each binding.'),
})
