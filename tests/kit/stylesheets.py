"""Every desktop parses the same stylesheets, so those of one test process share the result."""

from textual.css import stylesheet


def parse_stylesheets_once():
    parse, parsed = stylesheet.parse, {}

    def remembering(*source, variable_tokens, **options):
        variables = [token.value for tokens in variable_tokens.values() for token in tokens]
        if (key := (*source, *variable_tokens, *variables, *options.values())) not in parsed:
            parsed[key] = list(parse(*source, variable_tokens=variable_tokens, **options))
        return parsed[key]

    stylesheet.parse = remembering
