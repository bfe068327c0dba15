/* Whether more or less of a figure is better. */
#pragma once

enum direction {
    DIRECTION_UNSTATED,
    DIRECTION_LOWER,
    DIRECTION_HIGHER,
};

/*
 * What a heading or key says, with its value: "higher_is_better" and "0", "better" and "higher", or
 * "score (lower is better)" and "".
 */
enum direction direction_stated(const char *key, const char *value);

/*
 * What the unit implies in ordinary speech, or else the figure's name: more is better for "req/s",
 * "points" or "accuracy", and less for a time, a size or "errors/s". The unit of a count is "".
 */
enum direction direction_implied(const char *name, const char *unit);
