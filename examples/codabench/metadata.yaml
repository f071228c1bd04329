command: node /app/program/score.mjs /app/input /app/output
