# What the loop says to the model between its turns.
answer_now: Few rounds are left. Give your answer now, without tools.
go_on: Go on.
unreadable: Your answer could not be read. Answer with one JSON object in the required format.
hidden_limit: It breaks a limit that cannot be shown here. Propose less, or give it up.
no_more_tools: No more tool use is allowed in this turn.
