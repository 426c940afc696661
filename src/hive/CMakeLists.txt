decant_module(hive USES types net thrift format)
