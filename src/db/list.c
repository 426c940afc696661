#include <strings.h>

#include "db/product.h"

#define DC_DB_PRODUCT(name, title) extern const dc_db_product dc_##name##_product;
#include "db/list.def"
#undef DC_DB_PRODUCT

const dc_db_product *const dc_db_products[] = {
#define DC_DB_PRODUCT(name, title) &dc_##name##_product,
#include "db/list.def"
#undef DC_DB_PRODUCT
    NULL};

const dc_db_product *dc_db_product_find(dc_slice scheme, const char **spelling)
{
    for (const dc_db_product *const *product = dc_db_products; *product; product++) {
        for (const char *const *own = (*product)->schemes; *own; own++) {
            *spelling = *own;
            if (strlen(*own) == scheme.size && strncasecmp(*own, scheme.data, scheme.size) == 0)
                return *product;
        }
    }
    return NULL;
}
