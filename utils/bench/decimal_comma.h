/* In a list, "0,001" is two numbers. This tells where it was more likely meant as one. */
#ifndef BENCH_DECIMAL_COMMA_H
#define BENCH_DECIMAL_COMMA_H

typedef enum list_of { LIST_OF_AMOUNTS, LIST_OF_FRACTIONS, LIST_OF_SIZES } list_of;

void warn_of_decimal_commas(const char *option, const char *text, list_of items);

#endif
