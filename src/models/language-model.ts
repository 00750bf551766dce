import type { LanguageModel } from 'ai'
import { InputError } from '../errors.js'
import type { ModelSettings } from './settings.js'

/**
 * The AI SDK's model for some settings. Only the chosen provider is loaded, and only now.
 *
 * @throws InputError if the provider needs a key and there is none.
 */
export async function languageModel(settings: ModelSettings): Promise<Exclude<LanguageModel, string>> {
  const { provider, model, baseUrl: baseURL, apiKey } = settings
  if (provider === 'openai-compatible') {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible')
    return createOpenAICompatible({ name: 'hardwon', baseURL, apiKey, supportsStructuredOutputs: true }).chatModel(
      model,
    )
  }
  if (!apiKey)
    throw new InputError(
      'There is no API key. Set ANTHROPIC_API_KEY or HARDWON_LLM_API_KEY, or HARDWON_LLM_BASE_URL for a local model.',
    )
  const { createAnthropic } = await import('@ai-sdk/anthropic')
  return createAnthropic({ baseURL, apiKey })(model)
}
