/** Who an operator's command is audited as. */
export const ACTOR = `operator:${process.env.SUDO_USER ?? process.env.USER ?? process.getuid?.() ?? 'unknown'}`;
