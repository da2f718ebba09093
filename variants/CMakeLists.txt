keima_module(variants KIND cold SOURCES coupon_adapter.cpp PUBLIC keima_engine)
