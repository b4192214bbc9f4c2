// npm runs this to pack or to install from git. pnpm and npx run it too, but the first is the build's own install
// and the second only links a clone that has been built.
const { npm_config_user_agent: agent = '', npm_command: command } = process.env;
if (!agent.startsWith('pnpm/') && command !== 'exec') await import('./build.js');
