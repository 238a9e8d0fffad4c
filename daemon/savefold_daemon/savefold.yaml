# Every setting is optional, and an unknown key is an error. `savefold check` checks this file.

# Rules and the model propose nothing smaller. The default is 0.1% of the project's total.
# minimum_saving: 5000

# Without this list, whoever can write to inbox/ may decide.
# experts:
#   - {name: cost-lead, account: costlead, roles: [security], projects: ["fv*"]}

# Tells people when a project needs an answer, new proposals wait, or savefold is in trouble.
# Others can read this file. `private` stands for the addresses in SAVEFOLD_NOTIFY or /etc/savefold/notify-addresses.
# notify: [private]

# Without `model`, only rules propose, and no project's files leave this machine.
# model:
#   proposer: claude-sonnet-5-6
#   checker: claude-haiku-5-5
# budget:
#   rounds: 12
#   tokens: 150000
#   usd_per_run: 0.50
#   usd_per_day: 5
