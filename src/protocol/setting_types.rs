//! The top-level settings whose wrong type makes the client reject a whole file. It tolerates any other key.

use crate::json::shape::Shape::{self, Any, Bool, Count, Either, Fraction, List, Map, Number, Object, OneOf, Text};
use crate::json::shape::{ANY_OBJECT, Field, TEXTS, optional, required};

const DISABLE: Shape = OneOf(&["disable"]);
const COMMAND_TYPE: Field = required("type", OneOf(&["command"]));
const COMMAND: Field = required("command", Text);
const STATUS_LINE: Shape = Object(&[COMMAND_TYPE, COMMAND, optional("padding", Number)]);
const SPINNER_VERBS: Shape = Object(&[required("mode", OneOf(&["append", "replace"])), required("verbs", TEXTS)]);
const ATTRIBUTION: Shape = Either(&Bool, &Object(&[optional("commit", Text), optional("pr", Text)]));
const SANDBOX: Shape = Object(&[
    optional("enabled", Bool),
    optional("failIfUnavailable", Bool),
    optional("autoAllowBashIfSandboxed", Bool),
    optional("allowUnsandboxedCommands", Bool),
]);
/// A malformed rule inside one of the lists is only skipped.
const PERMISSIONS: Shape = Object(&[
    optional("allow", List(&Any)),
    optional("deny", List(&Any)),
    optional("ask", List(&Any)),
    optional(
        "defaultMode",
        OneOf(&["default", "manual", "acceptEdits", "auto", "bypassPermissions", "dontAsk", "plan"]),
    ),
    optional("disableBypassPermissionsMode", DISABLE),
    optional("disableAutoMode", DISABLE),
    optional("additionalDirectories", TEXTS),
]);

#[rustfmt::skip]
const KEYS_BY_SHAPE: &[(Shape, &[&str])] = &[
    (Bool, &[
        "agentPushNotifEnabled", "allowAllClaudeAiMcps", "allowClaudeInChromeWithManagedMcp", "allowManagedHooksOnly",
        "allowManagedMcpServersOnly", "allowManagedPermissionRulesOnly", "allowNestedModelAccessUnderForceLogin",
        "alwaysThinkingEnabled", "autoCompactEnabled", "autoContinueAtUsageLimit", "autoDreamEnabled",
        "autoMemoryEnabled", "autoScrollEnabled", "autoUploadSessions", "bashEditDiffEnabled", "channelsEnabled",
        "disableAgentView", "disableAllHooks", "disableArtifact", "disableBundledSkills", "disableClaudeAiConnectors",
        "disableCommandPluginSources", "disableRemoteControl", "disableReplyCheck", "disableSideloadFlags",
        "disableSkillShellExecution", "disableWindowsBashCommandSplit", "disableWorkflows", "emojiCompletionEnabled",
        "enableAllProjectMcpServers", "enableArtifact", "enableWorkflows", "enforceAvailableModels", "fastMode",
        "fastModePerSessionOptIn", "fileCheckpointingEnabled", "forceRemoteSettingsRefresh", "idleCompaction",
        "includeCoAuthoredBy", "includeGitInstructions", "inputNeededNotifEnabled", "isolatePeerMachines",
        "precomputeCompactionEnabled", "prefersReducedMotion", "promptSuggestionEnabled", "remoteControlAtStartup",
        "respectGitignore", "respondToBashCommands", "showClearContextOnPlanAccept", "showMessageTimestamps",
        "showThinkingSummaries", "showTurnDuration", "skipAutoPermissionPrompt", "skipDangerousModePermissionPrompt",
        "skipWebFetchPreflight", "spinnerTipsEnabled", "switchModelsOnFlag", "syncClaudeAiPlugins",
        "syncClaudeAiSkills", "syntaxHighlightingDisabled", "terminalProgressBarEnabled", "terminalTitleFromRename",
        "todoFeatureEnabled", "useAutoModeDuringPlan", "verbose", "voiceEnabled", "wheelScrollAccelerationEnabled",
        "workflowKeywordTriggerEnabled", "wslInheritsWindowsSettings"
    ]),
    (Text, &[
        "$schema", "advisorModel", "agent", "apiKeyHelper", "attributionProject", "autoMemoryDirectory",
        "awsAuthRefresh", "awsCredentialExport", "claudeMd", "customHeadersHelper", "downloadsMirrorUrl",
        "gcpAuthRefresh", "language", "minimumVersion", "model", "otelHeadersHelper", "outputStyle", "plansDirectory",
        "pluginTrustMessage", "prUrlTemplate", "processWrapper", "proxyAuthHelper", "requiredMaximumVersion",
        "requiredMinimumVersion", "timeFormat", "timeZone"
    ]),
    (TEXTS, &[
        "allowedHttpHookUrls", "availableModels", "claudeMdExcludes", "companyAnnouncements",
        "disabledMcpjsonServers", "enabledMcpjsonServers", "fallbackModel", "httpHookAllowedEnvVars",
        "pluginSuggestionMarketplaces"
    ]),
    (ANY_OBJECT, &["env", "pluginConfigs", "remote", "voice", "autoMode", "worktree"]),
    (List(&Any), &["allowedChannelPlugins", "sshConfigs", "allowedMarketplaces", "blockedMarketplaces", "strictKnownMarketplaces"]),
    (Number, &["desktopSessionCleanupPeriodDays", "skillListingMaxDescChars"]),
    (DISABLE, &["disableAutoMode", "disableDeepLinkRegistration"]),
    (Fraction, &["feedbackSurveyRate", "skillListingBudgetFraction"]),
    (OneOf(&["first-wins", "merge"]), &["managedSourcesBehavior", "parentSettingsBehavior"]),
    (ATTRIBUTION, &["attribution"]),
    (OneOf(&["latest", "stable", "rc"]), &["autoUpdatesChannel"]),
    (Count, &["cleanupPeriodDays"]),
    (OneOf(&["transient", "ask"]), &["daemonColdStart"]),
    (OneOf(&["bash", "powershell"]), &["defaultShell"]),
    (OneOf(&["chat", "transcript"]), &["defaultView"]),
    (Map(&Either(&Bool, &TEXTS)), &["enabledPlugins"]),
    (OneOf(&["notify", "quiet", "off"]), &["feedbackDrafts"]),
    (Object(&[COMMAND_TYPE, COMMAND]), &["fileSuggestion"]),
    (Either(&Text, &TEXTS), &["forceLoginOrgUUID"]),
    (Map(&Text), &["modelOverrides"]),
    (PERMISSIONS, &["permissions"]),
    (SANDBOX, &["sandbox"]),
    (Map(&OneOf(&["on", "name-only", "user-invocable-only", "off"])), &["skillOverrides"]),
    (SPINNER_VERBS, &["spinnerVerbs"]),
    (STATUS_LINE, &["statusLine"]),
    (OneOf(&["default", "fullscreen"]), &["tui"]),
    (OneOf(&["unrestricted", "small", "medium", "large"]), &["workflowSizeGuideline"]),
];

pub fn shape_of(key: &str) -> Option<&'static Shape> {
    KEYS_BY_SHAPE.iter().find(|(_, keys)| keys.contains(&key)).map(|(shape, _)| shape)
}
