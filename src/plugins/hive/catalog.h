#include "plugins/metastore/catalog.h"
