import type { LanguageModel } from 'ai'
import { InputError, withOptional } from '../../../events/errors.js'
import type { ModelSettings } from './settings.js'

/** Loads a part of the AI SDK, which few need, and so is not installed with Hardwon. */
export function withModelPackages<Module>(load: () => Promise<Module>): Promise<Module> {
  return withOptional('A language model', 'ai@6 @ai-sdk/anthropic@3 @ai-sdk/openai-compatible@2', load)
}

/**
 * The AI SDK's model for some settings. Only the chosen provider is loaded, and only now.
 *
 * @throws InputError if the provider needs a key and there is none.
 */
export async function languageModel(settings: ModelSettings): Promise<Exclude<LanguageModel, string>> {
  const { provider, model, baseUrl: baseURL, apiKey } = settings
  if (provider === 'openai-compatible') {
    const { createOpenAICompatible } = await withModelPackages(() => import('@ai-sdk/openai-compatible'))
    return createOpenAICompatible({ name: 'hardwon', baseURL, apiKey, supportsStructuredOutputs: true }).chatModel(
      model,
    )
  }
  if (!apiKey)
    throw new InputError(
      'There is no API key. Set ANTHROPIC_API_KEY or HARDWON_LLM_API_KEY, or HARDWON_LLM_BASE_URL for a local model.',
    )
  const { createAnthropic } = await withModelPackages(() => import('@ai-sdk/anthropic'))
  return createAnthropic({ baseURL, apiKey })(model)
}
