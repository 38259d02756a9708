// How to point each client at a model on loopback, run one prompt in it, and call its tools.
const PROMPT = 'Check the shop in the browser.';

/** With a model that Codex knows, it lists no MCP tool: the model calls them from JavaScript. */
const script = (source, tools) => ({
  ...tools.find(({ name }) => name === 'exec'),
  input: `// @exec: {"yield_time_ms": 250000}\n${source}`,
});

const codex = (model) => ({
  name: 'codex',
  files: ({ url, project }) => ({
    '.codex/config.toml': `model = "${model}"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
projects.${JSON.stringify(project)}.trust_level = "trusted"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
  }),
  env: () => ({ SCRIPTED_KEY: 'dummy' }),
  args: ['exec', '--sandbox', 'workspace-write', PROMPT],
  approval: ['-c', 'mcp_servers.porthole.default_tools_approval_mode="approve"'],
});

/**
 * `approval` allows Porthole's tools, which a person would do when asked. `reach` is the model's move towards a tool that
 * the request does not list. `sandbox` has the arguments with which the client confines its shell.
 */
export const CLIENTS = {
  'Claude Code': {
    name: 'claude',
    files: () => ({}),
    env: ({ url }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    args: ['-p', PROMPT, '--permission-mode', 'default', '--allowedTools', 'Bash'],
    approval: ['--allowedTools', 'mcp__porthole'],
    sandbox: ['--settings', '{"sandbox": {"enabled": true}}'],
    shell: (command) => ({ name: 'Bash', args: { command } }),
    reach: (tool) => ({ name: 'ToolSearch', args: { query: `select:mcp__porthole__${tool}` } }),
  },
  Codex: {
    ...codex('gpt-6.3-astra'),
    sandbox: [],
    shell: (cmd, tools) =>
      script(`text((await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })})).output)`, tools),
    reach: (tool, args, tools) =>
      script(
        `for (const part of (await tools.mcp__porthole__${tool}(${JSON.stringify(args)})).content)
          part.type === 'image' ? image(part) : text(part.text);`,
        tools,
      ),
  },
  'Codex on a local model': { ...codex('scripted'), settings: { maxResultBytes: 10_000 } },
  OpenCode: {
    name: 'opencode',
    files: ({ url }) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'scripted/scripted',
        autoupdate: false,
        share: 'disabled',
        enabled_providers: ['scripted'],
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: {
              scripted: {
                tool_call: true,
                attachment: true,
                modalities: { input: ['text', 'image'], output: ['text'] },
                limit: { context: 1e6, output: 8_000 },
              },
            },
          },
        },
      }),
    }),
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    }),
    args: ['run', PROMPT],
    approval: [],
    shell: (command) => ({ name: 'bash', args: { command, description: 'Use the browser' } }),
  },
  'Gemini CLI': {
    name: 'gemini',
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
    env: ({ url }) => ({ GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    args: ['--model', 'gemini-2.5-pro', '--approval-mode', 'yolo', '-p', PROMPT],
    approval: [],
    /** It adds this to the schema of every tool, and passes it on. */
    addedArgs: { wait_for_previous: true },
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
  },
};
